#include "folder.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "galvo/workspace.hpp"
#include "limits.hpp"

namespace galvo::workbench {
namespace {

namespace fs = std::filesystem;

constexpr const char* own_name = ".galvo";

std::string digest(const std::string& text) {
  return fmt::format("{:016x}", std::hash<std::string>()(text));
}

InputError too_long(const std::string& name) {
  return InputError(fmt::format("'{}' is past the workbench's limit of {} MB", name,
                                limits::text_bytes / 1'000'000),
                    "use galvo's other commands on it");
}

/// Null if there is no such file.
Json text_on_disk(const std::string& name) {
  const fs::path file = reachable(name);
  if (!fs::exists(file)) return nullptr;
  if (fs::file_size(file) > limits::text_bytes) throw too_long(name);
  return read_text(file);
}

Json version_of(const Json& text) { return text.is_null() ? text : Json(digest(text)); }

fs::path draft_file(const std::string& id) {
  return reachable(fmt::format("{}/{}.draft", own_name, digest(id)));
}

bool is_draft(const Json& found) {
  const auto has = [&](const char* key) { return found.value(key, Json()).is_string(); };
  return found.is_object() && has("id") && has("name") && has("text") &&
         found.value("replaces", Json()).is_array();
}

/// All but those that are damaged.
std::vector<Json> drafts_on_disk() {
  std::vector<Json> drafts;
  if (!is_within_confines(own_name)) return drafts;
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator(own_name, gone)) {
    if (entry.path().extension() != ".draft" || !fs::is_regular_file(entry.symlink_status(gone)))
      continue;
    Json found = Json::parse(std::ifstream(entry.path()), nullptr, false);
    if (is_draft(found)) drafts.push_back(std::move(found));
  }
  return drafts;
}

/// A file whose lines end as on Windows is saved so again.
std::string with_line_ends_of(const fs::path& file, const std::string& text) {
  std::ifstream earlier(file, std::ios::binary);
  std::string line;
  if (!std::getline(earlier, line) || line.find('\r') == std::string::npos) return text;
  std::string ended;
  for (const char c : text) ended.append(c == '\n' ? "\r" : "") += c;
  return ended;
}

bool may_be_model(const fs::path& file) {
  std::string extension = file.extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return std::ranges::count(model_extensions, extension) > 0 && is_within_confines(file);
}

std::set<std::string> models_on_disk() {
  std::set<std::string> names;
  std::size_t seen = 0;
  std::error_code unreadable;
  for (fs::recursive_directory_iterator
           each(".", fs::directory_options::skip_permission_denied, unreadable),
       end;
       each != end && names.size() < limits::listed_files && ++seen < limits::searched_files;
       each.increment(unreadable)) {
    const bool hidden = each->path().filename().string().starts_with('.');
    if (hidden || each.depth() + 1 >= limits::listed_depth) each.disable_recursion_pending();
    if (!hidden && may_be_model(each->path()) && each->is_regular_file(unreadable))
      names.insert(each->path().lexically_normal());
  }
  return names;
}

}  // namespace

fs::path reachable(const std::string& name) {
  if (name.empty() || name.find('\0') != std::string::npos) throw InputError("a file needs a name");
  if (!is_within_confines(name)) {
    throw InputError(
        fmt::format("'{}' is outside the folder that the workbench was started in", name),
        "start 'galvo serve' in a folder that holds it");
  }
  if (std::error_code unknown; fs::exists(name, unknown) && !fs::is_regular_file(name, unknown))
    throw InputError(fmt::format("'{}' is not an ordinary file", name));
  return name;
}

fs::path own_folder() {
  if (!is_within_confines(own_name) || (mkdir(own_name, S_IRWXU) != 0 && errno != EEXIST)) {
    throw OutputError(
        fmt::format("cannot make the folder '{}', for drafts and downloads", own_name),
        "start 'galvo serve' in a folder that you may write to");
  }
  chmod(own_name, S_IRWXU);  // it may have come with a copy of the folder
  return own_name;
}

Json list_files(const Json& /*request*/) {
  std::set<std::string> drafts;
  for (const Json& draft : drafts_on_disk()) drafts.insert(draft.at("name").get<std::string>());
  return {{"files", models_on_disk()}, {"drafts", drafts}};
}

Json open_file(const Json& request) {
  const Json text = text_on_disk(request.at("name"));
  std::vector<Json> drafts = drafts_on_disk();
  std::erase_if(drafts, [&](const Json& draft) { return draft.at("name") != request.at("name"); });
  return {{"text", text}, {"version", version_of(text)}, {"drafts", drafts}};
}

Json look_at_file(const Json& request) {
  std::string times;
  for (const std::string other : request.at("others")) {
    std::error_code missing;
    if (is_within_confines(other))
      times += fmt::format("{} ", fs::last_write_time(other, missing).time_since_epoch().count());
  }
  return {{"version", version_of(text_on_disk(request.at("name")))}, {"others", digest(times)}};
}

Json save_file(const Json& request) {
  const std::string name = request.at("name");
  const std::string text = request.at("text");
  if (text.size() > limits::text_bytes) throw too_long(name);
  if (const Json now = version_of(text_on_disk(name)); !now.is_null() && now != request.at("base"))
    return {{"saved", false}, {"version", now}};
  save_text(with_line_ends_of(name, text), reachable(name));
  return {{"saved", true}, {"version", version_of(text_on_disk(name))}};
}

Json keep_draft(const Json& request) {
  if (const Json& draft = request.at("draft"); !draft.is_null()) {
    static_cast<void>(own_folder());
    save_text(as_line(draft), draft_file(draft.at("id")));
  }
  for (const std::string id : request.at("replaces")) fs::remove(draft_file(id));
  return Json::object();
}

}  // namespace galvo::workbench
