#pragma once

#include "convert/code/c_program.hpp"

namespace galvo::conversion::code {

/// The C file. `name` begins each of its public names, and `remarks` are paragraphs of its heading.
[[nodiscard]] std::string write_c(FlatModel& flat, const Program& program, const std::string& name,
                                  const std::vector<std::string>& remarks);

}  // namespace galvo::conversion::code
