#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <iostream>

#include "commands.hpp"
#include "terminal.hpp"

namespace galvo::cli {
namespace {

namespace fs = std::filesystem;

/// The name is optional, and the expression may itself hold "==" or "<=".
Assignment probe(const std::string& text) {
  const auto equals = text.find('=');
  const bool named =
      equals != std::string::npos && text[equals + 1] != '=' && text.find_first_of("<>!") > equals;
  return named ? Assignment{text.substr(0, equals), text.substr(equals + 1)} : Assignment{"", text};
}

void check_output(const Arguments& arguments, const Model& model,
                  const std::vector<std::string>& formats) {
  const fs::path output = arguments.output;
  for (const auto& input : model.files()) {
    if (std::error_code missing; fs::equivalent(input, output, missing)) {
      throw InputError("the output '" + output.string() + "' is one of the model's own files",
                       "choose another name for it");
    }
  }
  if (const std::string format = extension(arguments);
      !format.empty() && std::ranges::count(formats, format) == 0) {
    std::string known;
    for (const auto& each : formats) known += (known.empty() ? "" : " or ") + each;
    throw InputError("this command cannot write a '" + format + "' file",
                     "end the output's name in " + known);
  }
  check_writable(output);
}

}  // namespace

std::vector<Assignment> assignments(const std::vector<std::string>& texts,
                                    const std::string& option) {
  std::vector<Assignment> result;
  for (const auto& text : texts) {
    const auto equals = text.find('=');
    if (equals == std::string::npos || equals == 0) {
      throw InputError(
          fmt::format("{} needs NAME=VALUE, but has '{}'", option, text),
          fmt::format("write it with no spaces, or in quotes: {} 'R=4.7 kOhm'", option));
    }
    result.push_back({text.substr(0, equals), text.substr(equals + 1)});
  }
  return result;
}

bool to_file(const Arguments& arguments) {
  return !arguments.output.empty() && arguments.output != "-";
}

std::string extension(const Arguments& arguments) {
  std::string text = fs::path(arguments.output).extension().string();
  std::ranges::transform(text, text.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return text;
}

void write_text(const std::string& text, const Arguments& arguments) {
  if (to_file(arguments)) {
    const InterruptGuard guard;
    galvo::write_text(text, arguments.output);
  } else if (!(std::cout << text << std::flush)) {
    throw OutputError("cannot write the result: the output is closed or full");
  }
}

LoadOptions load_options(const Arguments& arguments) {
  LoadOptions options{.set = assignments(arguments.set, "--set")};
  for (const auto& text : arguments.probes) options.probes.push_back(probe(text));
  return options;
}

Model open_model(const Arguments& arguments, const std::vector<std::string>& formats,
                 bool uses_probes) {
  Model model = load(arguments.file, load_options(arguments));
  auto diagnostics = model.diagnostics();
  // The one note that is about no line says which probes were picked.
  if (!uses_probes)
    std::erase_if(diagnostics, [](const Diagnostic& each) {
      return each.severity == Severity::Note && each.line == 0;
    });
  print(diagnostics);
  if (to_file(arguments)) check_output(arguments, model, formats);
  return model;
}

bool wants_summary(const Arguments& arguments) {
  return arguments.output != "-" && isatty(STDOUT_FILENO) != 0;
}

void write_table(const Table& table, const Arguments& arguments) {
  if (to_file(arguments)) {
    const InterruptGuard guard;
    write_csv(table, fs::path(arguments.output),
              [&](const Progress&) { return !InterruptGuard::interrupted(); });
  } else if (!wants_summary(arguments)) {
    write_csv(table, std::cout);
  }
}

void print(const std::vector<Diagnostic>& diagnostics) {
  for (const auto& diagnostic : diagnostics) std::cerr << to_string(diagnostic);
}

std::size_t parse_count(const std::string& text, const char* option) {
  const double value = parse_quantity(text, "", option);
  if (value < 0 || value != std::floor(value))
    throw InputError(std::string(option) + " needs a whole number, but has '" + text + "'");
  return static_cast<std::size_t>(std::min(value, 1e18));
}

}  // namespace galvo::cli
