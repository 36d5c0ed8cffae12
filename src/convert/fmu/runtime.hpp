#pragma once

#include "base/embedded.hpp"

namespace galvo::fmu {

/// What every FMU carries, which tools/fmu/CMakeLists.txt builds and compiles in. The first is the
/// shared object. The others are licences, named *.txt, and libraries that must lie beside it.
[[nodiscard]] std::span<const EmbeddedFile> runtime_files();

}  // namespace galvo::fmu
