// Who may ask, and what answers each request.

#include "routes.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <map>

#include "downloads.hpp"
#include "editing.hpp"
#include "folder.hpp"
#include "page.hpp"
#include "results.hpp"

namespace galvo::workbench {
namespace {

constexpr std::string_view json_type = "application/json";

/// It takes as long wherever they differ, so the time of a refusal tells nothing of the token.
bool is_same_secret(std::string_view given, std::string_view secret) {
  if (given.size() != secret.size()) return false;
  int difference = 0;
  for (std::size_t k = 0; k < secret.size(); ++k) difference |= given[k] ^ secret[k];
  return difference == 0;
}

/// Another name for this host would be a web site's own, which it has pointed here.
void admit(const Request& request, const Site& site) {
  const std::string port = site.port == 80 ? "" : fmt::format(":{}", site.port);
  if (request.host != "127.0.0.1" + port && request.host != "localhost" + port)
    throw Refusal{403, "the workbench answers only at the address that 'galvo serve' printed"};
  if (request.origin && *request.origin != "http://" + request.host)
    throw Refusal{403, "the workbench answers only its own page"};
  if (!is_same_secret(request.query, "token=" + site.token))
    throw Refusal{403, "open the whole address that 'galvo serve' printed, with its token"};
}

void send_page_file(Connection& client, const Request& request, const Site& site) {
  static const std::map<std::string, std::string> types = {{".html", "text/html"},
                                                           {".js", "text/javascript"},
                                                           {".css", "text/css"},
                                                           {".txt", "text/plain"}};
  const std::string name = request.path == "/" ? "/index.html" : request.path;
  for (const PageFile& file : page_files()) {
    if (name != fmt::format("/{}", file.name)) continue;
    const std::string extension = std::filesystem::path(name).extension();
    std::string text(file.text);
    if (extension == ".html") {
      text = fmt::format(fmt::runtime(text), fmt::arg("token", site.token));
      unlink(site.doorway.c_str());
    }
    return client.reply(200, types.at(extension) + "; charset=utf-8", text);
  }
  throw Refusal{404, "there is no such page"};
}

/// A folder for one job's files, which goes when the job ends in any way.
class Scratch {
 public:
  Scratch() : path_(own_folder() / "download-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr)
      throw OutputError("cannot make a folder for the download", "make room on the disk");
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code gone;
    std::filesystem::remove_all(path_, gone);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

void call(Connection& client, const std::string& path, const Json& request, const Site& site) {
  static const std::map<std::string, Json (*)(const Json&)> of_files = {{"/api/list", list_files},
                                                                        {"/api/open", open_file},
                                                                        {"/api/look", look_at_file},
                                                                        {"/api/save", save_file},
                                                                        {"/api/draft", keep_draft}};
  const auto job = [&](const auto& work) { run_job(client, site.options, request, work); };
  if (path == "/api/greet") return client.reply(200, json_type, site.greeting);
  if (of_files.contains(path))
    return client.reply(200, json_type, as_line(of_files.at(path)(request)));
  if (path == "/api/examine")
    return job([&](const ProgressCallback&) { return JobResult{examine(request)}; });
  if (path == "/api/view")
    return job(
        [&](const ProgressCallback& progress) { return JobResult{show_view(request, progress)}; });
  if (path != "/api/download") throw Refusal{404, "there is no such request"};
  const Scratch scratch;
  job([&](const ProgressCallback&) {
    return download(with_defaults(request), site.options, scratch.path());
  });
}

/// No request nests deeper than a hint's place, and a deep one would overflow the stack as it is
/// copied.
Json parse_request(const std::string& body) {
  return Json::parse(body, [](int depth, Json::parse_event_t, const Json&) {
    constexpr int deepest = 8;
    if (depth > deepest) throw Refusal{400, "the request nests too deeply"};
    return true;
  });
}

void answer(Connection& client, const Request& request, const Site& site) {
  if (request.method == "GET") return send_page_file(client, request, site);
  if (request.method != "POST") throw Refusal{405, "the workbench takes only GET and POST"};
  try {
    call(client, request.path, parse_request(request.body), site);
  } catch (const Error& error) {
    client.reply(200, json_type, as_line(failure(error)));
  } catch (const std::filesystem::filesystem_error& error) {
    client.reply(200, json_type,
                 as_line(failure(Error(
                     fmt::format("'{}': {}", error.path1().string(), error.code().message())))));
  } catch (const Json::exception& error) {
    throw Refusal{400, fmt::format("the request is malformed: {}", error.what())};
  }
}

}  // namespace

std::string make_greeting(const ServeOptions& options) {
  Json greeting = describe_library();
  greeting["downloads"] = list_downloads();
  greeting["extensions"] = model_extensions;
  greeting["file"] = options.file;
  greeting["folder"] = std::filesystem::current_path().string();
  return as_line(greeting);
}

void converse(Connection& client, const Site& site) {
  try {
    for (;;)
      answer(client, client.read([&](const Request& request) { admit(request, site); }), site);
  } catch (const Refusal& refusal) {
    client.reply(refusal.status, "text/plain; charset=utf-8", refusal.message + '\n');
    client.linger();
  }
}

}  // namespace galvo::workbench
