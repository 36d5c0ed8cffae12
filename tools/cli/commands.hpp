#pragma once

#include <optional>
#include <string>
#include <vector>

#include "galvo/galvo.hpp"

namespace galvo::cli {

enum Status : int { Done = 0, SolverFailed = 1, BadInput = 2, NotSure = 3 };

/// The command line as it was typed. Values stay text until a command reads them with their units.
struct Arguments {
  std::string file;
  std::string output;
  std::vector<std::string> set;
  std::vector<std::string> probes;

  std::optional<std::string> stop;
  std::optional<std::string> points;
  std::optional<std::string> rtol;
  std::optional<std::string> step;
  std::string start;
  std::string method;
  std::optional<Formulation> formulation;

  std::string input;
  std::string impedance;
  std::vector<std::string> at;
  std::optional<std::string> from;
  std::optional<std::string> to;
  bool linear = false;
  std::vector<std::string> columns;

  std::optional<Format> format;
  bool numbers = false;
  bool expand = false;
  std::vector<std::string> keep;
  std::vector<std::string> limits;
  bool steps = false;
  bool hamilton = false;
  bool linearise = false;
  std::optional<InTermsOf> half_derivative;
  std::optional<std::string> ode;

  std::optional<Target> goal;
  std::optional<Analogy> analogy;
  bool rotational = false;
  bool reflect = false;
  std::optional<std::string> impedance_scale;
  std::optional<std::string> frequency_scale;
  std::vector<std::string> fix;

  std::string point;
  std::vector<std::string> target;
  std::vector<std::string> force;
};

Status run_check(const Arguments& arguments);
Status run_simulate(const Arguments& arguments);
Status run_steady(const Arguments& arguments);
Status run_ac(const Arguments& arguments);
Status run_kinematics(const Arguments& arguments);
Status run_equations(const Arguments& arguments);
Status run_transfer(const Arguments& arguments);
Status run_convert(const Arguments& arguments);

/// Each NAME=VALUE of an option. @throws InputError
[[nodiscard]] std::vector<Assignment> assignments(const std::vector<std::string>& texts,
                                                  const std::string& option);

/// Whether the result goes to a file, and not to standard output.
[[nodiscard]] bool to_file(const Arguments& arguments);

/// What `--set` and `--probe` say.
[[nodiscard]] LoadOptions load_options(const Arguments& arguments);

/// Loads the model, prints its warnings, and makes sure that the output can be written, in one of
/// these formats.
[[nodiscard]] Model open_model(const Arguments& arguments,
                               const std::vector<std::string>& formats = {".csv", ".txt"},
                               bool uses_probes = true);

/// The output's extension, in lower case.
[[nodiscard]] std::string extension(const Arguments& arguments);

/// Writes to `-o`, or else to standard output.
void write_text(const std::string& text, const Arguments& arguments);

/// Whether a table would go to a terminal, so that a summary should stand in for it.
[[nodiscard]] bool wants_summary(const Arguments& arguments);

/// Writes CSV to `-o`, or else to standard output unless that is a terminal.
void write_table(const Table& table, const Arguments& arguments);

void print(const std::vector<Diagnostic>& diagnostics);

/// A whole number, which may be written as "1e6" or "10k". @throws InputError
[[nodiscard]] std::size_t parse_count(const std::string& text, const char* option);

}  // namespace galvo::cli
