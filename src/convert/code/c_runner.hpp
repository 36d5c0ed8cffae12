#pragma once

#include <memory>
#include <span>

#include "convert/code/c_program.hpp"

namespace galvo::conversion::code {

/// Runs a program as its C file does: by the code of scheme.inc, with tapes for the formulas.
class ProgramRun {
 public:
  ProgramRun(FlatModel& flat, const Program& program);
  ProgramRun(const ProgramRun&) = delete;
  ProgramRun& operator=(const ProgramRun&) = delete;
  ~ProgramRun();

  /// Each is false where the C function gives 1.
  [[nodiscard]] bool init();
  [[nodiscard]] bool step(std::span<const double> inputs);
  [[nodiscard]] std::span<const double> outputs() const;

  struct Model;

 private:
  std::unique_ptr<Model> model_;
};

}  // namespace galvo::conversion::code
