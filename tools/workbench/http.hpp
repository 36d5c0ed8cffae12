#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace galvo::workbench {

/// A request that is not answered. The message is for the user.
struct Refusal {
  unsigned status = 400;
  std::string message;
};

struct Request {
  std::string method;
  std::string path;
  std::string query;
  std::string host;
  std::optional<std::string> origin;
  std::string body;
};

/// Thrown once the browser has gone, or the server has.
struct Disconnected {};

/// One client's socket. Each method throws Disconnected.
class Connection {
 public:
  /// `lifeline` is a pipe that is closed when the server ends.
  Connection(int socket, int lifeline);

  /// `admit` sees the request before its body is read. @throws Refusal
  [[nodiscard]] Request read(const std::function<void(const Request&)>& admit);

  void reply(unsigned status, std::string_view type, std::string_view body);
  /// Starts a reply that is sent in pieces. An empty piece ends it.
  void start_stream();
  void send_piece(std::string_view piece);

  /// Waits for `descriptor` to have input, for as long as the client and the server stay.
  /// False if it has none by then.
  [[nodiscard]] bool wait_for(int descriptor, int milliseconds) const;
  /// Lets the client finish sending, since closing on unread input would discard the last reply.
  void linger() const;

 private:
  void receive(int milliseconds);
  void send(std::string_view bytes) const;

  int socket_;
  int lifeline_;
  std::string unread_;
};

}  // namespace galvo::workbench
