#include "downloads.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>

namespace galvo::workbench {
namespace {

struct Download {
  std::string id;  ///< That of a view, if the command repeats one.
  std::string group;
  std::string title;
  /// With no file. A word in braces is a setting of the page, which is left out if it is not set.
  std::string command;
  std::string extensions;
};

const std::vector<Download>& downloads() {
  static const std::vector<Download> all = {
      {"waveforms", "Results", "Waveforms", "simulate {stop}", "csv svg png pdf"},
      {"response", "Results", "Frequency response", "ac {input}", "csv svg png pdf"},
      {"poles", "Results", "Poles", "modes", "txt json svg png pdf"},
      {"measures", "Results", "Measures", "simulate {stop} {measure}", "csv"},
      {"steady", "Results", "Steady state", "steady", "csv"},
      {"periodic", "Results", "Periodic state", "periodic", "csv svg"},
      {"noise", "Results", "Noise", "noise", "csv svg"},
      {"statespace", "Results", "State space", "statespace {input}", "txt json"},
      {"activity", "Results", "Activity of parts", "activity {stop}", "txt json"},
      {"motion", "Results", "Report, with the animation", "report {stop} {input}", "html"},
      {"schematic", "Pictures", "Schematic", "draw", "svg png pdf tex dot"},
      {"bondgraph", "Pictures", "Bond graph", "draw --bondgraph", "svg png pdf tex dot"},
      {"blocks", "Pictures", "Block diagram", "draw --blocks", "svg png pdf tex"},
      {"equations", "Formulas", "Equations", "equations", "txt tex py json html"},
      {"states", "Formulas", "State equations", "equations --states", "txt tex py json html"},
      {"transfer", "Formulas", "Transfer functions", "transfer {input}", "txt tex py json html"},
      {"impedance", "Exports", "Impedance analogue", "convert {to} --analogy impedance", "xml"},
      {"mobility", "Exports", "Mobility analogue", "convert {to} --analogy mobility", "xml"},
      {"dual", "Exports", "Dual", "convert --to dual", "xml"},
      {"graph", "Exports", "Bond graph", "convert --to bondgraph", "xml"},
      {"netlist", "Exports", "Netlist", "convert --to netlist", "xml"},
      {"spice", "Exports", "SPICE deck", "convert --to spice", "cir"},
      {"subckt", "Exports", "SPICE subcircuit", "convert --to subckt", "lib"},
      {"fmu", "Exports", "FMU", "convert --to fmu {stop}", "fmu"},
      {"code", "Exports", "C code", "convert --to c {stop}", "c"},
      {"modelica", "Exports", "Modelica", "convert --to modelica {stop}", "mo"},
  };
  return all;
}

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream in(text);
  return {std::istream_iterator<std::string>(in), {}};
}

const Download& find_download(const std::string& id) {
  const auto found = std::ranges::find(downloads(), id, &Download::id);
  if (found == downloads().end()) throw InputError(fmt::format("there is no result '{}'", id));
  return *found;
}

std::string quoted_for_shell(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=./,:").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return text + "'";
}

/// So that no command takes it for an option.
std::string as_operand(const std::string& name) {
  return name.starts_with('-') ? "./" + name : name;
}

/// Modelica's tools want a file to have the name of its model, and C takes its names from it too.
std::string as_identifier(const std::string& words) {
  std::string name;
  for (const char c : words) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  return std::isdigit(static_cast<unsigned char>(name[0])) != 0 ? "model_" + name : name;
}

std::string bytes_in(const std::filesystem::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

void redirect(int descriptor, const std::filesystem::path& file) {
  const int opened = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (opened < 0 || dup2(opened, descriptor) < 0)
    throw OutputError(fmt::format("cannot write '{}'", file.string()), "make room on the disk");
  close(opened);
}

}  // namespace

Json list_downloads() {
  Json all = Json::array();
  for (const Download& each : downloads())
    all.push_back({{"id", each.id},
                   {"group", each.group},
                   {"title", each.title},
                   {"extensions", words_of(each.extensions)}});
  return all;
}

std::vector<std::string> arguments_of(const std::string& id, const Json& request) {
  std::vector<std::string> arguments;
  for (const std::string& word : words_of(find_download(id).command)) {
    if (!word.starts_with('{')) {
      arguments.push_back(word);
      continue;
    }
    const std::string key = word.substr(1, word.size() - 2);
    // A setting is one value or a list of them, and null has none. With "=", a value stays a value.
    for (const std::string value : request.value(key, Json())) {
      if (value.starts_with('-')) {
        arguments.push_back(fmt::format("--{}={}", key, value));
      } else {
        arguments.insert(arguments.end(), {"--" + key, value});
      }
    }
  }
  arguments.insert(arguments.begin() + 1, as_operand(request.at("name")));
  return arguments;
}

std::string command_line(const std::vector<std::string>& arguments) {
  std::string line = "galvo";
  for (const std::string& each : arguments) line += ' ' + quoted_for_shell(each);
  return line;
}

JobResult download(const Json& request, const ServeOptions& options,
                   const std::filesystem::path& scratch) {
  const std::string id = request.at("id");
  const std::string extension = request.at("extension");
  if (std::ranges::count(words_of(find_download(id).extensions), extension) == 0)
    throw InputError(fmt::format("that result cannot be a '.{}' file", extension));
  const std::filesystem::path model = request.at("name").get<std::string>();
  const std::string stem = fmt::format("{}_{}", model.stem().string(), id);
  const bool is_code = extension == "mo" || extension == "c";
  const std::string name = fmt::format("{}.{}", is_code ? as_identifier(stem) : stem, extension);
  // Measures go to the standard output, and -o would take the waveforms.
  const bool printed = id == "measures";
  auto arguments = arguments_of(id, request);
  const std::string shown =
      command_line(arguments) + (printed ? " > " : " -o ") + quoted_for_shell(as_operand(name));
  if (!printed) arguments.insert(arguments.end(), {"-o", scratch / name});
  redirect(STDOUT_FILENO, scratch / (printed ? name : "output"));
  redirect(STDERR_FILENO, scratch / "messages");
  const int status = options.run_command(arguments);
  std::cout.flush();
  const std::string said = bytes_in(scratch / "messages");
  constexpr int not_sure = 3;
  // A bond graph with a causal conflict is drawn, though the command fails.
  if (status != 0 && status != not_sure && (printed || !std::filesystem::exists(scratch / name)))
    throw Error(said);
  return {{{"file", name}, {"command", shown}, {"doubt", status == 0 ? "" : said}},
          bytes_in(scratch / name)};
}

}  // namespace galvo::workbench
