#include "job.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <utility>

#include "folder.hpp"
#include "galvo/workspace.hpp"
#include "limits.hpp"

namespace galvo::workbench {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;
using Work = std::function<JobResult(const ProgressCallback&)>;

void limit(decltype(RLIMIT_AS) resource, rlim_t most) {
  rlimit now{};
  getrlimit(resource, &now);
  now.rlim_cur = std::min(now.rlim_cur, most);
  setrlimit(resource, &now);
}

JobResult attempt(const ServeOptions& options, const Json& request, const Work& work,
                  const ProgressCallback& progress) {
  try {
    const std::string text = request.at("text");
    if (text.size() > limits::text_bytes)
      throw InputError(fmt::format("the text is past the workbench's limit of {} MB",
                                   limits::text_bytes / 1'000'000));
    set_unsaved_text(reachable(request.at("name")), text);
    return work(progress);
  } catch (const Error& error) {
    return {failure(error)};
  } catch (const std::bad_alloc&) {
    return {failure(
        Error(fmt::format("the run needs more than its limit of {} MB", options.memory_limit),
              "make the model smaller, or start the workbench with a larger --memory-limit"))};
  } catch (const Json::exception& error) {
    return {failure(Error(fmt::format("the request is malformed: {}", error.what())))};
  } catch (const std::exception& error) {
    return {failure(Error(fmt::format("a fault in galvo itself: {}", error.what()),
                          "please report it, with the netlist"))};
  }
}

/// What the new process does. False if it could not give its whole answer.
bool work_and_answer(int pipe, const ServeOptions& options, const Json& request, const Work& work) {
  limit(RLIMIT_AS, options.memory_limit * 1'000'000);
  limit(RLIMIT_FSIZE, limits::result_bytes);
  limit(RLIMIT_CPU, 2 * rlim_t{options.time_limit} + 1);  // in case nothing is left to end it
  limit(RLIMIT_CORE, 0);
  std::FILE* const out = fdopen(pipe, "w");
  const auto say = [&](const std::string& bytes) {
    return std::fwrite(bytes.data(), 1, bytes.size(), out) == bytes.size() && std::fflush(out) == 0;
  };
  constexpr milliseconds between_reports{100};
  auto due = steady_clock::now() + between_reports;
  const JobResult result = attempt(options, request, work, [&](const Progress& progress) {
    if (steady_clock::now() < due) return true;
    due = steady_clock::now() + between_reports;
    return say(as_line({{"progress", progress.fraction}, {"pass", progress.pass}}));
  });
  return say(as_line({{"answer", result.answer}, {"bytes", result.bytes.size()}})) &&
         say(result.bytes);
}

/// A process at work. It ends with this object, as does any program that it has started.
class Worker {
 public:
  Worker(const ServeOptions& options, const Json& request, const Work& work) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw Refusal{503, "the system has no room for another run"};
    id_ = fork();
    if (id_ == 0) {
      setpgid(0, 0);
      close(ends[0]);
      try {
        _exit(work_and_answer(ends[1], options, request, work) ? 0 : 1);
      } catch (...) {
        _exit(1);
      }
    }
    close(ends[1]);
    output_ = ends[0];
    if (id_ < 0) throw Refusal{503, "the system has no room for another run"};
    setpgid(id_, id_);
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    close(output_);
    if (id_ == 0) return;
    kill(-id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  [[nodiscard]] int output() const { return output_; }

  /// Once its output has ended.
  [[nodiscard]] bool has_succeeded() {
    int status = 0;
    waitpid(std::exchange(id_, 0), &status, 0);
    return status == 0;
  }

 private:
  pid_t id_ = 0;
  int output_ = -1;
};

/// Passes on what the worker says. Gives the reason if that is not a whole answer.
std::optional<Error> relay(Worker& worker, Connection& client, unsigned time_limit) {
  const auto due = steady_clock::now() + std::chrono::seconds(time_limit);
  std::array<char, 1U << 16U> block{};
  for (;;) {
    const auto left = std::chrono::ceil<milliseconds>(due - steady_clock::now()).count();
    if (left <= 0 || !client.wait_for(worker.output(), static_cast<int>(left))) {
      return Error(fmt::format("the run was ended at its limit of {} s", time_limit),
                   "shorten it, or start the workbench with a larger --time-limit");
    }
    const ssize_t count = read(worker.output(), block.data(), block.size());
    if (count <= 0) break;
    client.send_piece({block.data(), static_cast<std::size_t>(count)});
  }
  if (worker.has_succeeded()) return std::nullopt;
  return Error("the run ended with no result",
               "if it did not run out of memory, please report this, with the netlist");
}

}  // namespace

void run_job(Connection& client, const ServeOptions& options, const Json& request,
             const Work& work) {
  Worker worker(options, request, work);
  client.start_stream();
  if (const auto fault = relay(worker, client, options.time_limit))
    client.send_piece(as_line({{"answer", failure(*fault)}, {"bytes", 0}}));
  client.send_piece({});
}

}  // namespace galvo::workbench
