#pragma once

#include "convert/code/c_program.hpp"

namespace galvo::conversion::code {

/// The name of the struct. No function of the file or of <math.h> may have it.
[[nodiscard]] std::string type_name(const std::string& wanted);

/// The sections of scheme.inc that a program needs, for the struct of that `type`.
[[nodiscard]] std::string scheme_for(const Program& program, const std::string& type);

}  // namespace galvo::conversion::code
