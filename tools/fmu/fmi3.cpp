// The functions of FMI 3.0.
#include "entry.hpp"

namespace galvo::fmu {

using Fmi3Logger = void (*)(void* environment, Status status, const char* category,
                            const char* message);

namespace {

Logger logger_of(void* environment, Fmi3Logger log) noexcept {
  return [=](Status status, const std::string& message) {
    if (log == nullptr) return;
    log(environment, status, log_categories.at(static_cast<std::size_t>(status)),
        doubled(message, "#").c_str());
  };
}

/// `lacking` names what the importer has asked for and the FMU does not offer, or is null.
Instance* instantiate(const char* token, const char* resources, bool exchange, bool logging,
                      const Logger& log, const char* lacking) noexcept {
  Instance* instance = nullptr;
  static_cast<void>(guarded(log, [&] {
    if (lacking != nullptr) throw InputError(std::string("this FMU does not offer ") + lacking);
    instance = std::make_unique<Instance>(resources == nullptr ? "" : resources,
                                          token == nullptr ? "" : token, exchange, logging, log)
                   .release();
  }));
  return instance;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)

GALVO_FMI const char* fmi3GetVersion() { return "3.0"; }

GALVO_FMI Instance* fmi3InstantiateModelExchange(const char* /*name*/, const char* token,
                                                 const char* resources, bool /*visible*/,
                                                 bool logging, void* environment, Fmi3Logger log) {
  return instantiate(token, resources, true, logging, logger_of(environment, log), nullptr);
}

GALVO_FMI Instance* fmi3InstantiateCoSimulation(
    const char* /*name*/, const char* token, const char* resources, bool /*visible*/, bool logging,
    bool event_mode, bool /*early_return*/, const Reference* /*intermediates*/,
    std::size_t /*intermediate_count*/, void* environment, Fmi3Logger log, void (* /*update*/)()) {
  return instantiate(token, resources, false, logging, logger_of(environment, log),
                     event_mode ? "an event mode in co-simulation" : nullptr);
}

GALVO_FMI Instance* fmi3InstantiateScheduledExecution(const char* /*name*/, const char* token,
                                                      const char* resources, bool /*visible*/,
                                                      bool logging, void* environment,
                                                      Fmi3Logger log, void (*)(), void (*)(),
                                                      void (*)()) {
  return instantiate(token, resources, false, logging, logger_of(environment, log),
                     "scheduled execution");
}

GALVO_FMI void fmi3FreeInstance(Instance* instance) { delete instance; }

GALVO_FMI Status fmi3SetDebugLogging(Instance* instance, bool on, std::size_t count,
                                     const char* const* categories) {
  return with(instance, [&](Instance& fmu) { fmu.set_logging(on, {categories, count}); });
}

GALVO_FMI Status fmi3EnterInitializationMode(Instance* instance, bool has_tolerance,
                                             double tolerance, double start, bool has_stop,
                                             double stop) {
  return with(instance, [&](Instance& fmu) {
    fmu.set_up(if_defined(has_tolerance, tolerance), start, if_defined(has_stop, stop));
    fmu.enter_initialisation();
  });
}
GALVO_FMI Status fmi3ExitInitializationMode(Instance* instance) {
  return with(instance, [](Instance& fmu) { fmu.exit_initialisation(); });
}
GALVO_FMI Status fmi3Terminate(Instance* instance) {
  return with(instance, [](Instance& fmu) { fmu.terminate(); });
}
GALVO_FMI Status fmi3Reset(Instance* instance) {
  return with(instance, [](Instance& fmu) { fmu.reset(); });
}

GALVO_FMI Status fmi3GetFloat64(Instance* instance, const Reference* references, std::size_t count,
                                double* values, std::size_t room) {
  return with(instance, [&](Instance& fmu) { fmu.get({references, count}, {values, room}); });
}
GALVO_FMI Status fmi3SetFloat64(Instance* instance, const Reference* references, std::size_t count,
                                const double* values, std::size_t room) {
  return with(instance, [&](Instance& fmu) { fmu.set({references, count}, {values, room}); });
}

// These read only their first three arguments.
#define GALVO_FMI3_TYPE(Type)                                                               \
  GALVO_FMI Status fmi3Get##Type(Instance* instance, const Reference*, std::size_t count) { \
    return no_variables(instance, count);                                                   \
  }                                                                                         \
  GALVO_FMI Status fmi3Set##Type(Instance* instance, const Reference*, std::size_t count) { \
    return no_variables(instance, count);                                                   \
  }
GALVO_FMI3_TYPE(Float32)
GALVO_FMI3_TYPE(Int8)
GALVO_FMI3_TYPE(UInt8)
GALVO_FMI3_TYPE(Int16)
GALVO_FMI3_TYPE(UInt16)
GALVO_FMI3_TYPE(Int32)
GALVO_FMI3_TYPE(UInt32)
GALVO_FMI3_TYPE(Int64)
GALVO_FMI3_TYPE(UInt64)
GALVO_FMI3_TYPE(Boolean)
GALVO_FMI3_TYPE(String)
GALVO_FMI3_TYPE(Binary)
GALVO_FMI3_TYPE(Clock)

GALVO_FMI Status fmi3GetFMUState(Instance* instance, Record** state) {
  return get_state(instance, state);
}
GALVO_FMI Status fmi3SetFMUState(Instance* instance, const Record* state) {
  return set_state(instance, state);
}
GALVO_FMI Status fmi3FreeFMUState(Instance* /*instance*/, Record** state) {
  return free_state(state);
}
GALVO_FMI Status fmi3SerializedFMUStateSize(Instance* instance, const Record* state,
                                            std::size_t* size) {
  return size_of_state(instance, state, size);
}
GALVO_FMI Status fmi3SerializeFMUState(Instance* instance, const Record* state, char* bytes,
                                       std::size_t size) {
  return write_state(instance, state, bytes, size);
}
GALVO_FMI Status fmi3DeserializeFMUState(Instance* instance, const char* bytes, std::size_t size,
                                         Record** state) {
  return read_state(instance, bytes, size, state);
}

// Co-simulation

GALVO_FMI Status fmi3DoStep(Instance* instance, double from, double length, bool /*no_return*/,
                            bool* has_event, bool* terminates, bool* returns_early,
                            double* reached) {
  return with(instance, [&](Instance& fmu) {
    *has_event = *terminates = *returns_early = false;
    *reached = fmu.time();
    fmu.step(from, length);
    *reached = fmu.time();
  });
}

// Model exchange

GALVO_FMI Status fmi3EnterEventMode(Instance* instance) { return while_integrating(instance); }
GALVO_FMI Status fmi3EnterContinuousTimeMode(Instance* instance) {
  return while_integrating(instance);
}
GALVO_FMI Status fmi3UpdateDiscreteStates(Instance* instance, bool* needs_another_pass,
                                          bool* terminates, bool* nominals_changed,
                                          bool* states_changed, bool* has_next_time,
                                          double* next_time) {
  return with(instance, [&](Instance& fmu) {
    const auto next = fmu.pass_event();
    *needs_another_pass = *terminates = *nominals_changed = false;
    *states_changed = true;
    *has_next_time = next.has_value();
    *next_time = next.value_or(0);
  });
}
GALVO_FMI Status fmi3CompletedIntegratorStep(Instance* instance, bool /*no_return*/,
                                             bool* has_event, bool* terminates) {
  return with(instance, [&](Instance& fmu) {
    *terminates = false;
    *has_event = fmu.has_event();
  });
}
GALVO_FMI Status fmi3SetTime(Instance* instance, double time) {
  return with(instance, [&](Instance& fmu) { fmu.set_time(time); });
}
GALVO_FMI Status fmi3SetContinuousStates(Instance* instance, const double* values,
                                         std::size_t count) {
  return set_states(instance, values, count);
}
GALVO_FMI Status fmi3GetContinuousStates(Instance* instance, double* values, std::size_t count) {
  return get_all(instance, Role::State, values, count);
}
GALVO_FMI Status fmi3GetContinuousStateDerivatives(Instance* instance, double* values,
                                                   std::size_t count) {
  return get_all(instance, Role::Derivative, values, count);
}
GALVO_FMI Status fmi3GetEventIndicators(Instance* instance, double* values, std::size_t count) {
  return get_all(instance, Role::Indicator, values, count);
}
GALVO_FMI Status fmi3GetNominalsOfContinuousStates(Instance* instance, double* values,
                                                   std::size_t count) {
  return with(instance, [&](Instance& fmu) { fmu.get_nominals({values, count}); });
}
GALVO_FMI Status fmi3GetNumberOfContinuousStates(Instance* instance, std::size_t* count) {
  return with(instance, [&](Instance& fmu) { *count = fmu.references(Role::State).size(); });
}
GALVO_FMI Status fmi3GetNumberOfEventIndicators(Instance* instance, std::size_t* count) {
  return with(instance, [&](Instance& fmu) { *count = fmu.references(Role::Indicator).size(); });
}

// The standard asks for these, though the description does not offer them.

GALVO_NOT_OFFERED(fmi3GetNumberOfVariableDependencies)
GALVO_NOT_OFFERED(fmi3GetVariableDependencies)
GALVO_NOT_OFFERED(fmi3GetDirectionalDerivative)
GALVO_NOT_OFFERED(fmi3GetAdjointDerivative)
GALVO_NOT_OFFERED(fmi3EnterConfigurationMode)
GALVO_NOT_OFFERED(fmi3ExitConfigurationMode)
GALVO_NOT_OFFERED(fmi3GetIntervalDecimal)
GALVO_NOT_OFFERED(fmi3GetIntervalFraction)
GALVO_NOT_OFFERED(fmi3GetShiftDecimal)
GALVO_NOT_OFFERED(fmi3GetShiftFraction)
GALVO_NOT_OFFERED(fmi3SetIntervalDecimal)
GALVO_NOT_OFFERED(fmi3SetIntervalFraction)
GALVO_NOT_OFFERED(fmi3SetShiftDecimal)
GALVO_NOT_OFFERED(fmi3SetShiftFraction)
GALVO_NOT_OFFERED(fmi3EvaluateDiscreteStates)
GALVO_NOT_OFFERED(fmi3EnterStepMode)
GALVO_NOT_OFFERED(fmi3GetOutputDerivatives)
GALVO_NOT_OFFERED(fmi3ActivateModelPartition)

// NOLINTEND(readability-identifier-naming)

}  // namespace galvo::fmu
