#include "netlist/named_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/encoding.hpp"
#include "base/report.hpp"
#include "base/workspace.hpp"

namespace galvo {

namespace fs = std::filesystem;

fs::path resolve_path(Excerpt path, const Sources& sources) {
  std::string written(path.text);
  std::ranges::replace(written, '\\', '/');
  fs::path file = sources.folder(path.start) / written;
  if (!is_within_confines(file)) {
    throw ParseError{path.span(), fmt::format("cannot read '{}': {}", written, outside_confines),
                     "copy it into that folder, or start galvo in one that holds both files"};
  }
  return file;
}

fs::path identity(const fs::path& path) {
  std::error_code missing;
  auto real = fs::canonical(path, missing);
  return missing ? path : real;
}

Excerpt add_file(const fs::path& file, Span where, Sources& sources) {
  std::string text;
  try {
    std::error_code unknown;
    if (fs::is_other(file, unknown)) throw std::runtime_error("it is not an ordinary file");
    text = read_text_file(file);
  } catch (const std::runtime_error& error) {
    throw ParseError{where, fmt::format("cannot read '{}': {}", file.string(), error.what()),
                     "a path is relative to the file that it is written in"};
  }
  return sources.add(file.string(), std::move(text), file);
}

}  // namespace galvo
