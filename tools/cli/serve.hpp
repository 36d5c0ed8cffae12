#pragma once

#include "../workbench/workbench.hpp"
#include "commands.hpp"

namespace galvo::cli {

[[noreturn]] Status run_serve(workbench::ServeOptions options);

}  // namespace galvo::cli
