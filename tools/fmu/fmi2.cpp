// The functions of FMI 2.0. A boolean is an int.
#include <charconv>

#include "entry.hpp"

namespace galvo::fmu {

struct Fmi2Callbacks {
  void (*log)(void* environment, const char* instance, Status status, const char* category,
              const char* format, ...);
  void* (*allocate)(std::size_t, std::size_t);
  void (*free)(void*);
  void (*step_finished)(void*, Status);
  void* environment;
};

struct Fmi2EventInfo {
  int needs_another_pass;
  int terminates;
  int nominals_changed;
  int states_changed;
  int has_next_time;
  double next_time;
};

namespace {

constexpr int for_model_exchange = 0;
constexpr int last_successful_time = 2;
constexpr int has_terminated = 3;

/// Of "file:/a", "file:///a" or "file://localhost/a", with its escapes undone.
std::string path_of_uri(std::string_view uri) {
  if (!uri.starts_with("file:"))
    throw InputError("the FMU's resources must be given by a URI that begins with 'file:'");
  uri.remove_prefix(std::string_view("file:").size());
  if (uri.starts_with("//")) uri.remove_prefix(std::min(uri.find('/', 2), uri.size()));
  std::string path;
  while (!uri.empty()) {
    unsigned char code = 0;
    const bool escape = uri.size() >= 3 && uri[0] == '%' &&
                        std::from_chars(&uri[1], uri.data() + 3, code, 16).ptr == uri.data() + 3;
    path += escape ? static_cast<char>(code) : uri[0];
    uri.remove_prefix(escape ? 3 : 1);
  }
  return path;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)

GALVO_FMI const char* fmi2GetTypesPlatform() { return "default"; }
GALVO_FMI const char* fmi2GetVersion() { return "2.0"; }

GALVO_FMI Instance* fmi2Instantiate(const char* name, int type, const char* guid,
                                    const char* resources, const Fmi2Callbacks* callbacks,
                                    int /*visible*/, int logging) {
  Logger log = [](Status, const std::string&) {};
  Instance* instance = nullptr;
  static_cast<void>(guarded(log, [&] {
    if (callbacks != nullptr && callbacks->log != nullptr) {
      log = [to = *callbacks, from = std::string(name == nullptr ? "" : name)](
                Status status, const std::string& message) {
        to.log(to.environment, from.c_str(), status,
               log_categories.at(static_cast<std::size_t>(status)), doubled(message, "%#").c_str());
      };
    }
    instance =
        new Instance(path_of_uri(resources == nullptr ? "" : resources),
                     guid == nullptr ? "" : guid, type == for_model_exchange, logging != 0, log);
  }));
  return instance;
}

GALVO_FMI void fmi2FreeInstance(Instance* instance) { delete instance; }

GALVO_FMI Status fmi2SetDebugLogging(Instance* instance, int on, std::size_t count,
                                     const char* const* categories) {
  return with(instance, [&](Instance& fmu) { fmu.set_logging(on != 0, {categories, count}); });
}

GALVO_FMI Status fmi2SetupExperiment(Instance* instance, int has_tolerance, double tolerance,
                                     double start, int has_stop, double stop) {
  return with(instance, [&](Instance& fmu) {
    fmu.set_up(if_defined(has_tolerance != 0, tolerance), start, if_defined(has_stop != 0, stop));
  });
}

GALVO_FMI Status fmi2EnterInitializationMode(Instance* instance) {
  return with(instance, [](Instance& fmu) { fmu.enter_initialisation(); });
}
GALVO_FMI Status fmi2ExitInitializationMode(Instance* instance) {
  return with(instance, [](Instance& fmu) { fmu.exit_initialisation(); });
}
GALVO_FMI Status fmi2Terminate(Instance* instance) {
  return with(instance, [](Instance& fmu) { fmu.terminate(); });
}
GALVO_FMI Status fmi2Reset(Instance* instance) {
  return with(instance, [](Instance& fmu) { fmu.reset(); });
}

GALVO_FMI Status fmi2GetReal(Instance* instance, const Reference* references, std::size_t count,
                             double* values) {
  return with(instance, [&](Instance& fmu) { fmu.get({references, count}, {values, count}); });
}
GALVO_FMI Status fmi2SetReal(Instance* instance, const Reference* references, std::size_t count,
                             const double* values) {
  return with(instance, [&](Instance& fmu) { fmu.set({references, count}, {values, count}); });
}

#define GALVO_FMI2_TYPE(Type)                                                                      \
  GALVO_FMI Status fmi2Get##Type(Instance* instance, const Reference*, std::size_t count, void*) { \
    return no_variables(instance, count);                                                          \
  }                                                                                                \
  GALVO_FMI Status fmi2Set##Type(Instance* instance, const Reference*, std::size_t count,          \
                                 const void*) {                                                    \
    return no_variables(instance, count);                                                          \
  }
GALVO_FMI2_TYPE(Integer)
GALVO_FMI2_TYPE(Boolean)
GALVO_FMI2_TYPE(String)

GALVO_FMI Status fmi2GetFMUstate(Instance* instance, Record** state) {
  return get_state(instance, state);
}
GALVO_FMI Status fmi2SetFMUstate(Instance* instance, const Record* state) {
  return set_state(instance, state);
}
GALVO_FMI Status fmi2FreeFMUstate(Instance* /*instance*/, Record** state) {
  return free_state(state);
}
GALVO_FMI Status fmi2SerializedFMUstateSize(Instance* instance, const Record* state,
                                            std::size_t* size) {
  return size_of_state(instance, state, size);
}
GALVO_FMI Status fmi2SerializeFMUstate(Instance* instance, const Record* state, char* bytes,
                                       std::size_t size) {
  return write_state(instance, state, bytes, size);
}
GALVO_FMI Status fmi2DeSerializeFMUstate(Instance* instance, const char* bytes, std::size_t size,
                                         Record** state) {
  return read_state(instance, bytes, size, state);
}

// Co-simulation

GALVO_FMI Status fmi2DoStep(Instance* instance, double from, double length, int /*no_return*/) {
  return with(instance, [&](Instance& fmu) { fmu.step(from, length); });
}

/// A step is never left pending or in part, so the standard has most of these discarded.
GALVO_FMI Status fmi2GetRealStatus(Instance* instance, int kind, double* value) {
  if (kind != last_successful_time) return Status::Discard;
  return with(instance, [&](Instance& fmu) { *value = fmu.time(); });
}
GALVO_FMI Status fmi2GetBooleanStatus(Instance* instance, int kind, int* value) {
  if (kind != has_terminated) return Status::Discard;
  return with(instance, [&](Instance&) { *value = 0; });
}
GALVO_FMI Status fmi2GetStatus(Instance*, int, Status*) { return Status::Discard; }
GALVO_FMI Status fmi2GetIntegerStatus(Instance*, int, int*) { return Status::Discard; }
GALVO_FMI Status fmi2GetStringStatus(Instance*, int, const char**) { return Status::Discard; }

// Model exchange

GALVO_FMI Status fmi2EnterEventMode(Instance* instance) { return while_integrating(instance); }
GALVO_FMI Status fmi2EnterContinuousTimeMode(Instance* instance) {
  return while_integrating(instance);
}
GALVO_FMI Status fmi2NewDiscreteStates(Instance* instance, Fmi2EventInfo* info) {
  return with(instance, [&](Instance& fmu) {
    const auto next = fmu.pass_event();
    *info = {.states_changed = 1, .has_next_time = next ? 1 : 0, .next_time = next.value_or(0)};
  });
}
GALVO_FMI Status fmi2CompletedIntegratorStep(Instance* instance, int /*no_return*/, int* has_event,
                                             int* terminates) {
  return with(instance, [&](Instance& fmu) {
    *terminates = 0;
    *has_event = fmu.has_event() ? 1 : 0;
  });
}
GALVO_FMI Status fmi2SetTime(Instance* instance, double time) {
  return with(instance, [&](Instance& fmu) { fmu.set_time(time); });
}
GALVO_FMI Status fmi2SetContinuousStates(Instance* instance, const double* values,
                                         std::size_t count) {
  return set_states(instance, values, count);
}
GALVO_FMI Status fmi2GetContinuousStates(Instance* instance, double* values, std::size_t count) {
  return get_all(instance, Role::State, values, count);
}
GALVO_FMI Status fmi2GetDerivatives(Instance* instance, double* values, std::size_t count) {
  return get_all(instance, Role::Derivative, values, count);
}
GALVO_FMI Status fmi2GetEventIndicators(Instance* instance, double* values, std::size_t count) {
  return get_all(instance, Role::Indicator, values, count);
}
GALVO_FMI Status fmi2GetNominalsOfContinuousStates(Instance* instance, double* values,
                                                   std::size_t count) {
  return with(instance, [&](Instance& fmu) { fmu.get_nominals({values, count}); });
}

// Importers look for these, though the description does not offer them.

GALVO_NOT_OFFERED(fmi2GetDirectionalDerivative)
GALVO_NOT_OFFERED(fmi2SetRealInputDerivatives)
GALVO_NOT_OFFERED(fmi2GetRealOutputDerivatives)
GALVO_NOT_OFFERED(fmi2CancelStep)

// NOLINTEND(readability-identifier-naming)

}  // namespace galvo::fmu
