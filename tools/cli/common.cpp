#include <fmt/format.h>
#include <langinfo.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <clocale>
#include <cmath>
#include <iostream>

#include "commands.hpp"
#include "terminal.hpp"

namespace galvo::cli {

namespace fs = std::filesystem;

/// The expression may itself hold "==" or "<=".
Assignment maybe_named(const std::string& text) {
  const auto equals = text.find('=');
  const bool named =
      equals != std::string::npos && text[equals + 1] != '=' && text.find_first_of("<>!") > equals;
  return named ? Assignment{text.substr(0, equals), text.substr(equals + 1)} : Assignment{"", text};
}

void check_output(const Arguments& arguments, std::vector<fs::path> inputs,
                  const std::vector<std::string>& formats) {
  if (!to_file(arguments)) return;
  for (const auto& data : arguments.data) inputs.emplace_back(data.file);
  const fs::path output = arguments.output;
  for (const auto& input : inputs) {
    if (std::error_code missing; fs::equivalent(input, output, missing)) {
      throw InputError(
          "the output '" + output.string() + "' is one of the model's own files, or its data",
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
    result.emplace_back(text.substr(0, equals), text.substr(equals + 1));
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
  LoadOptions options{.set = assignments(arguments.set, "--set"),
                      .about = assignments(arguments.about, "--about"),
                      .loop = arguments.loop};
  for (const auto& text : arguments.probes) options.probes.push_back(maybe_named(text));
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
  check_output(arguments, model.files(), formats);
  return model;
}

bool terminal_lacks_unicode() {
  if (isatty(STDOUT_FILENO) == 0) return false;
  locale_t locale = newlocale(LC_CTYPE_MASK, "", nullptr);
  if (locale == nullptr) return false;
  const bool lacks = std::string_view(nl_langinfo_l(CODESET, locale)) != "UTF-8";
  freelocale(locale);
  return lacks;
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

void write_report(const std::string& text, const std::string& json, const Arguments& arguments) {
  if (to_file(arguments) || !wants_summary(arguments))
    write_text(extension(arguments) == ".txt" ? text : json, arguments);
  if (wants_summary(arguments)) std::cout << text;
}

std::string rows_line(const Table& table, const Arguments& arguments) {
  if (image_format(arguments)) return "Plot:   " + printable(arguments.output) + '\n';
  return fmt::format("Rows:   {}{}\n", table.rows(),
                     arguments.output.empty() ? "; add -o FILE.csv to save them"
                                              : ", in " + printable(arguments.output));
}

std::string preview(const Table& table, const Arguments& arguments, int digits) {
  const std::size_t stride = table.rows() <= 30 ? 1 : (table.rows() + 18) / 20;
  const bool remarks = !table.remarks().empty();
  std::vector<std::vector<std::string>> rows(1);
  for (const Column& each : table.columns()) rows.front().push_back(each.name);
  if (remarks) rows.front().emplace_back("problem");
  std::size_t index = 0;
  table.for_each_row([&](std::span<const double> values) {
    ++index;
    if ((index - 1) % stride != 0 && index != table.rows()) return;
    auto& row = rows.emplace_back();
    for (std::size_t k = 0; k < values.size(); ++k)
      row.push_back(format_quantity(values[k], table.columns()[k].unit, digits));
    if (remarks) row.push_back(table.remarks()[index - 1]);
  });
  if (stride == 1) return grid(rows, false, remarks);
  return grid(rows, false, remarks) +
         fmt::format("\n{} of {} rows; {}\n", rows.size() - 1, table.rows(),
                     arguments.output.empty() || image_format(arguments)
                         ? "add -o FILE.csv to save them all"
                         : "all are in " + printable(arguments.output));
}

void print(const std::vector<Diagnostic>& diagnostics) {
  for (const auto& diagnostic : diagnostics) std::cerr << to_string(diagnostic);
}

void print(const OperatingPoint& point) {
  if (point.choice != OperatingPoint::Choice::Any || !point.states.empty())
    std::cerr << to_string(Diagnostic{Severity::Note, to_string(point)});
}

std::size_t parse_count(const std::string& text, const char* option) {
  const double value = parse_quantity(text, "", option);
  if (value < 0 || value != std::floor(value))
    throw InputError(std::string(option) + " needs a whole number, but has '" + text + "'");
  return static_cast<std::size_t>(std::min(value, 1e18));
}

std::size_t thread_count(const Arguments& arguments) {
  if (arguments.threads) return parse_count(*arguments.threads, "--threads");
  return arguments.cluster.size > 1 ? 1 : 0;  // mpirun has shared out the cores
}

std::pair<std::optional<double>, std::optional<double>> parse_band(const std::string& text,
                                                                   const char* unit,
                                                                   const char* option) {
  const std::size_t colon = text.find(':');
  const auto end = [&](const std::string& piece) {
    return piece.empty() ? std::nullopt : std::optional(parse_quantity(piece, unit, option));
  };
  if (colon != std::string::npos) return {end(text.substr(0, colon)), end(text.substr(colon + 1))};
  throw InputError(fmt::format("{} needs FROM:TO, but has '{}'", option, text),
                   "put a colon between the two ends");
}

}  // namespace galvo::cli
