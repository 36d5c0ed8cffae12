#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/context.hpp"
#include "model/value_tape.hpp"

namespace galvo {

/// One model under other values. Its files are read and its equations derived once, and threads may
/// share it.
class Family {
 public:
  /// `signals` are probes of the model, or expressions. `setter` is the option that messages blame
  /// for a value. @throws InputError if a signal cannot be read.
  Family(const Network& model, const std::vector<std::string>& signals, const char* setter);

  /// The model with these values as well, whose probes are the signals. The dials are filled in as
  /// far as it could be read. @throws InputError
  [[nodiscard]] std::unique_ptr<Network> at(std::span<const Assignment> values, Dials& dials) const;

  /// The same in coordinates in which its steady motion can be found, if the `member` that `at`
  /// gave needs `SpinAngles`; or else null.
  [[nodiscard]] std::unique_ptr<Network> steady_form(const Network& member,
                                                     std::span<const Assignment> values,
                                                     Dials& dials) const;

  /// Binds the netlist once for all calls of `at` that set and move these same names. The values
  /// should be typical, and not zero. Where they decide the structure, this does nothing.
  void prepare(std::span<const Assignment> values, Dials dials = {});
  /// How often the netlist has been bound.
  [[nodiscard]] std::size_t bindings() const { return bindings_; }

  /// With no other values.
  [[nodiscard]] const Network& nominal() const { return *nominal_; }
  /// The names of the parameters that stand outside every subcircuit and repeat.
  [[nodiscard]] std::vector<std::string> parameters() const;

  /// Reads what `--set` calls `name`, which is first set to `value` unless that is empty. The
  /// result's `nominal` is set. @throws InputError if there is no such constant.
  [[nodiscard]] Dial read(const std::string& name, const std::string& value = {}) const;

 private:
  [[nodiscard]] std::unique_ptr<Network> bind(std::span<const Assignment> values, Dials& dials,
                                              ValueTape* tape,
                                              const SpinAngles* angles = nullptr) const;

  Sources sources_;
  Netlist netlist_;
  LoadOptions options_;
  bool keeps_probes_;
  std::vector<std::string> signals_;
  const char* setter_;
  mutable std::optional<Tables> tables_;  // filled by the constructor, and then only read
  std::shared_ptr<ElementCache> derived_;
  std::unique_ptr<Network> nominal_;
  std::unique_ptr<Network> prepared_;  // whose numbers the tape replaces
  std::optional<ValueTape> tape_;
  mutable std::atomic<std::size_t> bindings_ = 0;
};

[[nodiscard]] std::string unit_of(const Dial& dial);

}  // namespace galvo
