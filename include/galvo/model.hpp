#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "galvo/diagnostic.hpp"

namespace galvo {

struct Network;

/// A name and an expression in the netlist language.
struct Assignment {
  Assignment() = default;
  Assignment(std::string target, std::string expression);
  Assignment(std::string target, double number);  ///< In SI.

  std::string name;
  std::string value;
};

struct LoadOptions {
  /// Each sets a parameter, else a part's value, else `PART.ATTRIBUTE`.
  std::vector<Assignment> set;
  /// If any are given, they replace the file's probes.
  std::vector<Assignment> probes;
  /// Each fixes the displacement of a coordinate or a mechanical node in the steady state, and so
  /// in every analysis that linearises. It also replaces the node's `x0`.
  std::vector<Assignment> about;

  /// A named signal or a controlled source. If it is given, the model gains a test signal there,
  /// which is its input, and its probe is `loop`: the gain round the loop, with the sign of
  /// negative feedback. The loop stays closed, so the steady state is the model's own.
  std::string loop;
};

/// A netlist that has been read, flattened and checked. It never changes, copies are cheap, and
/// threads may share it.
class Model {
 public:
  /// For galvo's own use: call `load` or `parse`.
  explicit Model(std::shared_ptr<const Network> network);

  [[nodiscard]] const std::string& title() const noexcept;
  /// The warnings and notes from reading it.
  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const noexcept;
  /// The names of its probes, in order.
  [[nodiscard]] std::vector<std::string> probes() const;
  /// Every file that was read for it, includes and tables too.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;

  /// The same netlist with more values set, or with other probes. The files that it includes are
  /// read again. @throws InputError
  [[nodiscard]] Model with(const LoadOptions& changes) const;

  /// For galvo's own use.
  [[nodiscard]] const Network& network() const noexcept { return *network_; }

 private:
  std::shared_ptr<const Network> network_;
};

/// Reads a netlist file. @throws InputError with every mistake that was found.
[[nodiscard]] Model load(const std::filesystem::path& file, const LoadOptions& options = {});

/// Reads a netlist from text. The files that it names are relative to the working directory.
/// @throws InputError with every mistake that was found.
[[nodiscard]] Model parse(std::string_view text, const LoadOptions& options = {});

}  // namespace galvo
