// What the entry points of FMI 2 and FMI 3 have in common. The standards' own headers are in no
// package of Debian, and only the layout of each argument matters, so the plain types stand here.
#pragma once

#include <memory>

#include "fmu/instance.hpp"

#define GALVO_FMI extern "C" __attribute__((visibility("default")))
/// Defines a function that only says so. It reads none but its first argument.
#define GALVO_NOT_OFFERED(function) \
  GALVO_FMI Status function(Instance* instance) { return not_offered(instance, #function); }

namespace galvo::fmu {

using Reference = std::uint32_t;
using Role = ModelVariable::Role;

template <class Action>
Status with(Instance* instance, const Action& action) noexcept {
  return instance == nullptr ? Status::Error : instance->call(action);
}

/// For a function that the description does not offer.
inline Status not_offered(Instance* instance, const char* function) noexcept {
  return with(instance, [&](Instance&) {
    throw InputError(std::string("this FMU does not offer ") + function);
  });
}

/// For the types that no variable has.
inline Status no_variables(Instance* instance, std::size_t count) noexcept {
  return with(instance, [&](Instance&) {
    if (count > 0) throw InputError("every variable of this FMU is a real number of 64 bits");
  });
}

inline std::optional<double> if_defined(bool defined, double value) {
  return defined ? std::optional(value) : std::nullopt;
}

/// A message in which each of these characters, which the standard gives a meaning, is doubled.
inline std::string doubled(const std::string& message, std::string_view special) {
  std::string text;
  for (const char c : message) text.append(special.find(c) == std::string_view::npos ? 1 : 2, c);
  return text;
}

inline Status get_all(Instance* instance, Role role, double* values, std::size_t count) noexcept {
  return with(instance, [&](Instance& fmu) { fmu.get(fmu.references(role), {values, count}); });
}

inline Status set_states(Instance* instance, const double* values, std::size_t count) noexcept {
  return with(instance,
              [&](Instance& fmu) { fmu.set(fmu.references(Role::State), {values, count}); });
}

/// For a change of mode that leaves nothing to do.
inline Status while_integrating(Instance* instance) noexcept {
  return with(instance, [](Instance& fmu) { static_cast<void>(fmu.ode()); });
}

inline const Record& required(const Record* state) {
  if (state == nullptr) throw InputError("the state is a null pointer");
  return *state;
}

inline Status get_state(Instance* instance, Record** state) noexcept {
  return with(instance, [&](Instance& fmu) {
    if (*state == nullptr) {
      *state = std::make_unique<Record>(fmu.state()).release();
    } else {
      **state = fmu.state();
    }
  });
}

inline Status set_state(Instance* instance, const Record* state) noexcept {
  return with(instance, [&](Instance& fmu) { fmu.restore(required(state)); });
}

inline Status free_state(Record** state) noexcept {
  if (state != nullptr) delete std::exchange(*state, nullptr);
  return Status::Ok;
}

inline Status size_of_state(Instance* instance, const Record* state, std::size_t* size) noexcept {
  return with(instance, [&](Instance&) { *size = to_bytes(required(state)).size(); });
}

inline Status write_state(Instance* instance, const Record* state, char* bytes,
                          std::size_t size) noexcept {
  return with(instance, [&](Instance&) {
    const std::string written = to_bytes(required(state));
    if (written.size() > size) throw InputError("there is too little room for the state");
    written.copy(bytes, size);
  });
}

inline Status read_state(Instance* instance, const char* bytes, std::size_t size,
                         Record** state) noexcept {
  return with(instance, [&](Instance&) {
    *state = std::make_unique<Record>(from_bytes({bytes, size})).release();
  });
}

}  // namespace galvo::fmu
