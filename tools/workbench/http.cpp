// The only file that includes Boost.Beast, which is slow to compile.

#include "http.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "limits.hpp"

namespace galvo::workbench {
namespace {

namespace http = boost::beast::http;
using Parser = http::request_parser<http::string_body>;
using Clock = std::chrono::steady_clock;

/// The page may load nothing but its own files, run no other script, and stand in no frame.
constexpr std::string_view safeguards =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self' "
    "'unsafe-inline'; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Referrer-Policy: same-origin\r\n"
    "Cache-Control: no-store\r\n";

std::string head(unsigned status, std::string_view type, std::string_view framing) {
  return fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\n{}{}\r\n\r\n", status,
                     std::string(http::obsolete_reason(http::int_to_status(status))), type,
                     safeguards, framing);
}

Request request_in(const Parser& parser) {
  const auto& message = parser.get();
  const std::string target(message.target());
  const std::size_t mark = target.find('?');
  Request request{std::string(message.method_string()), target.substr(0, mark),
                  mark == std::string::npos ? "" : target.substr(mark + 1),
                  std::string(message[http::field::host])};
  if (message.count(http::field::origin) > 0)
    request.origin = std::string(message[http::field::origin]);
  return request;
}

Refusal refusal_for(const boost::system::error_code& fault) {
  if (fault == http::error::body_limit)
    return {413,
            fmt::format("a request may have {} MB at most", limits::request_bytes / 1'000'000)};
  return {fault == http::error::header_limit ? 431U : 400U,
          "the request is malformed: " + fault.message()};
}

int milliseconds_until(Clock::time_point due) {
  const auto left = std::chrono::duration_cast<std::chrono::milliseconds>(due - Clock::now());
  if (left.count() <= 0) throw Disconnected();
  return static_cast<int>(left.count());
}

}  // namespace

Connection::Connection(int socket, int lifeline) : socket_(socket), lifeline_(lifeline) {
  const timeval patience{limits::request_time.count(), 0};
  setsockopt(socket_, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
}

Request Connection::read(const std::function<void(const Request&)>& admit) {
  Parser parser;
  parser.header_limit(limits::header_bytes);
  parser.body_limit(limits::request_bytes);
  const auto due = Clock::now() + limits::request_time;
  const auto parse_some = [&] {
    boost::system::error_code fault = http::error::need_more;
    if (!unread_.empty())
      unread_.erase(0,
                    parser.put(boost::asio::const_buffer(unread_.data(), unread_.size()), fault));
    if (fault == http::error::need_more) return receive(milliseconds_until(due));
    if (fault) throw refusal_for(fault);
  };
  while (!parser.is_header_done()) parse_some();
  Request request = request_in(parser);
  admit(request);
  while (!parser.is_done()) parse_some();
  request.body = std::move(parser.get().body());
  return request;
}

void Connection::reply(unsigned status, std::string_view type, std::string_view body) {
  const char* const last = status >= 400 ? "\r\nConnection: close" : "";
  send(head(status, type, fmt::format("Content-Length: {}{}", body.size(), last)).append(body));
}

void Connection::start_stream() {
  send(head(200, "application/octet-stream", "Transfer-Encoding: chunked"));
}

void Connection::send_piece(std::string_view piece) {
  send(fmt::format("{:x}\r\n{}\r\n", piece.size(), piece));
}

bool Connection::wait_for(int descriptor, int milliseconds) const {
  // A browser sends nothing while it waits for a reply, so input then is the end of the stream.
  std::array<pollfd, 3> watched = {{{descriptor, POLLIN, 0},
                                    {lifeline_, POLLIN, 0},
                                    {descriptor == socket_ ? -1 : socket_, POLLIN, 0}}};
  if (poll(watched.data(), watched.size(), milliseconds) < 0 || watched[1].revents != 0 ||
      watched[2].revents != 0)
    throw Disconnected();
  return watched[0].revents != 0;
}

void Connection::linger() const {
  shutdown(socket_, SHUT_WR);
  const auto due = Clock::now() + std::chrono::seconds(2);
  std::array<char, 1U << 16U> block{};
  while (wait_for(socket_, milliseconds_until(due)) &&
         recv(socket_, block.data(), block.size(), 0) > 0) {
  }
}

void Connection::receive(int milliseconds) {
  std::array<char, 1U << 16U> block{};
  const ssize_t count =
      wait_for(socket_, milliseconds) ? recv(socket_, block.data(), block.size(), 0) : 0;
  if (count <= 0) throw Disconnected();
  unread_.append(block.data(), static_cast<std::size_t>(count));
}

void Connection::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket_, bytes.data(), bytes.size(), 0);
    if (count <= 0) throw Disconnected();
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

}  // namespace galvo::workbench
