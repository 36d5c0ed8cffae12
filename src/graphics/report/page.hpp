#pragma once

#include <functional>
#include <string>

#include "graphics/plot/figure.hpp"

namespace galvo::reporting {

/// A web page that holds all that it needs.
class Page {
 public:
  explicit Page(std::string title) : title_(std::move(title)) {}

  /// Adds what `fill` writes. If that throws, the section is left out and the reason is listed.
  void section(const std::string& heading, const std::function<void()>& fill);

  void html(const std::string& markup) { body_ += markup; }
  void say(const std::string& words);
  /// The first row is the heading.
  void table(const std::vector<std::vector<std::string>>& rows);
  /// A figure of lines whose series share their x. It can be zoomed if uPlot was compiled in.
  void chart(const plotting::Figure& figure);
  /// Pictures with tracks, which have a frame at each of these times.
  void animation(const std::vector<picture::Picture>& scenes, const std::vector<double>& times);

  /// What has been added, with no page round it.
  [[nodiscard]] const std::string& body() const { return body_; }
  [[nodiscard]] std::string finish() const;

 private:
  std::string title_;
  std::string body_;
  std::string contents_;
  std::string omissions_;
};

/// The gravest message of an error, on one line.
[[nodiscard]] std::string reason(const Error& error);

}  // namespace galvo::reporting
