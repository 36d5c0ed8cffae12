#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace galvo {

enum class Severity { Note, Warning, Error };

/// A message about a model or a run. Its wording is for people and may change in any release.
struct Diagnostic {
  Severity severity = Severity::Error;
  std::string message;
  std::string help;        ///< The remedy, if one is known.
  std::string file;        ///< Empty if the message is about no file.
  int line = 0;            ///< From 1; 0 if the message is about no line.
  int column = 0;          ///< From 1, in characters.
  std::string excerpt;     ///< The line, or the part of a long line around `column`.
  int excerpt_column = 0;  ///< Where in `excerpt` the fault starts, from 1, in characters.
  int excerpt_length = 0;  ///< How many characters it spans.
};

/// The message as a compiler prints one: place, text, quoted line and remedy. Ends in a newline.
[[nodiscard]] std::string to_string(const Diagnostic& diagnostic);

/// The base of everything that galvo throws. `what()` is the text of all its diagnostics.
class Error : public std::runtime_error {
 public:
  explicit Error(std::vector<Diagnostic> diagnostics);
  explicit Error(std::string message, std::string help = {});

  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const noexcept { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

/// A file, an option or a model is wrong.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The model is well formed, but no solution was found.
class SolverError : public Error {
 public:
  using Error::Error;
};

/// A result could not be written. Any earlier file of that name is untouched.
class OutputError : public Error {
 public:
  using Error::Error;
};

/// A progress callback asked to stop.
class Cancelled : public Error {
 public:
  Cancelled() : Error("interrupted") {}
};

}  // namespace galvo
