// Listening on loopback, with a process for each connection.

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <iostream>
#include <random>
#include <set>

#include "folder.hpp"
#include "galvo/library.hpp"
#include "galvo/output.hpp"
#include "galvo/simulate.hpp"
#include "galvo/workspace.hpp"
#include "limits.hpp"
#include "page.hpp"
#include "routes.hpp"

namespace galvo::workbench {
namespace {

/// A browser keeps what is typed while the server is down under the port, so it is kept if it can
/// be.
constexpr int usual_port = 7420;

std::string system_fault() { return std::generic_category().message(errno); }

/// Gives the socket and its port.
std::pair<int, int> listen_on_loopback(std::optional<int> port) {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  const int yes = 1;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* const general = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const auto takes = [&](int number) {
    address.sin_port = htons(static_cast<std::uint16_t>(number));
    return bind(listener, general, size) == 0;
  };
  if (!(port ? takes(*port) : takes(usual_port) || takes(0)) || listen(listener, SOMAXCONN) != 0) {
    throw InputError(fmt::format("cannot listen on port {}: {}", port.value_or(0), system_fault()),
                     "choose another with --port, or 0 for any that is free");
  }
  getsockname(listener, general, &size);
  return {listener, ntohs(address.sin_port)};
}

std::string random_token() {
  std::random_device device("/dev/urandom");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", device(), device(), device(), device());
}

/// The page knows a file by its path from the folder.
std::string name_in_folder(const std::string& file) {
  return file.empty()
             ? file
             : std::filesystem::proximate(std::filesystem::absolute(reachable(file))).string();
}

/// Other users can read a command's arguments, so the browser is given a private file that leads to
/// the address. Gives the name of that file.
std::string open_browser(const std::string& address, int listener) {
  std::string doorway =
      std::filesystem::absolute(own_folder() / fmt::format("open-{}.html", getpid()));
  write_text(fmt::format("<!DOCTYPE html>\n<meta http-equiv=\"refresh\" content=\"0; url={0}\">\n"
                         "<a href=\"{0}\">Open the workbench</a>\n",
                         address),
             reachable(doorway));
  if (fork() != 0) return doorway;
  close(listener);
  setsid();
  dup2(STDERR_FILENO, STDOUT_FILENO);
  execlp("xdg-open", "xdg-open", doorway.c_str(), nullptr);
  std::cerr << "note: xdg-open is not installed, so open the address in a browser yourself\n";
  _exit(1);
}

/// Ctrl-C is left to the first process. The others finish any save, and then find it gone.
[[noreturn]] void converse_and_exit(int socket, int lifeline, const Site& site) {
  for (const int ignored : {SIGINT, SIGPIPE}) static_cast<void>(std::signal(ignored, SIG_IGN));
  const int yes = 1;
  setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  try {
    Connection client(socket, lifeline);
    converse(client, site);
  } catch (...) {
    _exit(1);  // the client has gone, and nothing may return to the loop of the first process
  }
  _exit(0);
}

[[noreturn]] void accept_for_ever(int listener, const Site& site) {
  std::array<int, 2> lifeline{};
  if (pipe(lifeline.data()) != 0) throw Error("cannot start the server: " + system_fault());
  std::set<pid_t> busy;
  for (;;) {
    const int socket = accept(listener, nullptr, nullptr);
    while (!busy.empty()) {
      const pid_t ended = waitpid(-1, nullptr, busy.size() < limits::connections ? WNOHANG : 0);
      if (ended <= 0) break;
      busy.erase(ended);
    }
    if (socket < 0) continue;
    const pid_t child = fork();
    if (child == 0) {
      close(listener);
      close(lifeline[1]);
      converse_and_exit(socket, lifeline[0], site);
    }
    if (child > 0) busy.insert(child);
    close(socket);
  }
}

}  // namespace

void serve(const ServeOptions& options) {
  if (page_files().empty()) {
    throw InputError("this galvo was built without the workbench's page",
                     "install Node.js 18 or later, with npm, and build galvo again");
  }
  confine_files(".");
  Site site{.options = options, .token = random_token()};
  site.options.file = name_in_folder(options.file);
  site.greeting = make_greeting(site.options);
  // galvo fills its tables at their first use. Every job then starts with them ready.
  static_cast<void>(simulate(parse(example("series-rlc"))));
  const auto [listener, port] = listen_on_loopback(options.port);
  site.port = port;
  const std::string address = fmt::format("http://127.0.0.1:{}/?token={}", port, site.token);
  std::cout << address << '\n' << std::flush;
  std::cerr << "The workbench is at that address. Ctrl-C ends it.\n";
  try {
    if (!options.no_browser) site.doorway = open_browser(address, listener);
  } catch (const Error& error) {
    std::cerr << error.what();
  }
  accept_for_ever(listener, site);
}

}  // namespace galvo::workbench
