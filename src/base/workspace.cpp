#include "base/workspace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/encoding.hpp"
#include "base/output_file.hpp"
#include "galvo/diagnostic.hpp"

namespace galvo {
namespace {

struct Workspace {
  std::filesystem::path folder;  // empty if any file may be read
  std::map<std::filesystem::path, std::string> unsaved;
};

Workspace& workspace() {
  static Workspace only;
  return only;
}

/// The path with every link followed. Empty if one of them leads nowhere, since a file that is
/// written through such a link could land anywhere.
std::filesystem::path followed(const std::filesystem::path& file) {
  namespace fs = std::filesystem;
  std::error_code failed;
  fs::path real;
  for (const fs::path& step : fs::absolute(file, failed)) {
    real = (real / step).lexically_normal();
    if (fs::is_symlink(real, failed)) real = fs::canonical(real, failed);
    if (real.empty()) break;
  }
  return real;
}

}  // namespace

void confine_files(const std::filesystem::path& folder) {
  if (std::error_code unknown; !std::filesystem::is_directory(folder, unknown))
    throw InputError(fmt::format("there is no folder '{}'", folder.string()));
  workspace().folder = std::filesystem::canonical(folder);
}

bool is_within_confines(const std::filesystem::path& file) {
  const std::filesystem::path& folder = workspace().folder;
  return folder.empty() || std::ranges::mismatch(folder, followed(file)).in1 == folder.end();
}

void set_unsaved_text(const std::filesystem::path& file, std::string text) {
  workspace().unsaved[followed(file)] = std::move(text);
}

std::optional<std::string> unsaved_text(const std::filesystem::path& file) {
  const auto& unsaved = workspace().unsaved;
  const auto found = unsaved.empty() ? unsaved.end() : unsaved.find(followed(file));
  return found == unsaved.end() ? std::nullopt : std::optional(found->second);
}

std::string read_text(const std::filesystem::path& file) {
  try {
    return read_text_file(file);
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("cannot read '{}': {}", file.string(), error.what()));
  }
}

void save_text(std::string_view text, const std::filesystem::path& file) {
  OutputFile out(file);
  out.write(text);
  out.flush_to_disk();
  out.commit();
}

}  // namespace galvo
