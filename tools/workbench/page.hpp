#pragma once

#include <span>
#include <string_view>

namespace galvo::workbench {

struct PageFile {
  std::string_view name;
  std::string_view text;
};

/// The files of the page, which CMake builds and compiles in. None in a build without Node.
[[nodiscard]] std::span<const PageFile> page_files();

}  // namespace galvo::workbench
