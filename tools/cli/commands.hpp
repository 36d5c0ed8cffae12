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
  std::vector<std::string> about;
  std::string loop;
  bool root_locus = false;

  std::optional<std::string> stop;
  std::optional<std::string> points;
  std::optional<std::string> rtol;
  std::optional<std::string> step;
  std::optional<Start> start;
  std::optional<Method> method;
  std::optional<Formulation> formulation;

  std::string input;
  std::optional<std::string> impedance;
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
  bool states = false;
  bool newton_euler = false;
  bool symbolic = false;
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
  std::vector<std::string> pins;
  std::vector<std::string> inputs;
  std::optional<std::string> fmi;
  bool standard_library = false;

  std::string point;
  std::vector<std::string> target;
  std::vector<std::string> force;
  std::vector<std::string> independent;
  std::vector<std::string> torque;
  std::optional<std::string> rotation;

  std::vector<std::string> measures;
  std::vector<std::string> vary;
  std::vector<std::string> tolerances;
  std::vector<std::string> requirements;
  std::optional<std::string> samples;
  std::optional<std::string> seed;
  std::optional<std::string> threads;
  Cluster cluster;
  bool worst_case = false;
  std::vector<std::string> of;
  bool periodic = false;
  std::optional<std::string> period;
  std::vector<std::string> aims;
  std::optional<std::string> least;
  std::optional<std::string> greatest;

  std::optional<std::string> temperature;
  bool by_part = false;
  bool shares = false;

  /// A `--data`, with the options that follow it.
  struct Data {
    std::string file;
    std::vector<std::string> with;
    std::vector<std::string> columns;
  };
  std::vector<Data> data;
  std::vector<std::string> free;
  std::optional<std::string> band;
  std::optional<std::string> zero;

  std::string against;
  std::optional<std::string> window;
  bool symbols = false;
  bool bond_graph = false;
  bool blocks = false;
  bool numbered = false;
  bool open = false;
  std::optional<std::string> share;
  std::string shell;

  std::string response;
  std::optional<std::string> order;
  std::optional<std::string> ripple;
  std::optional<std::string> source;
  std::optional<std::string> load;
  std::string first;
};

/// The whole program, which gives its exit status. It reports every error itself.
int run_program(int argc, char** argv, const Cluster& cluster);

Status run_check(const Arguments& arguments);
Status run_simulate(const Arguments& arguments);
Status run_all(const Arguments& arguments);
Status run_steady(const Arguments& arguments);
Status run_ac(const Arguments& arguments);
Status run_noise(const Arguments& arguments);
Status run_kinematics(const Arguments& arguments);
Status run_equations(const Arguments& arguments);
Status run_transfer(const Arguments& arguments);
Status run_jacobian(const Arguments& arguments);
Status run_convert(const Arguments& arguments);
Status run_fmu(const Arguments& arguments);
Status run_activity(const Arguments& arguments);
Status run_modes(const Arguments& arguments);
Status run_state_space(const Arguments& arguments);
Status run_margins(const Arguments& arguments);
Status run_sweep(const Arguments& arguments);
Status run_seek(const Arguments& arguments);
Status run_sensitivity(const Arguments& arguments);
Status run_periodic(const Arguments& arguments);
Status run_fit(const Arguments& arguments);
Status run_ladder(const Arguments& arguments);
Status run_draw(const Arguments& arguments);
Status run_report(const Arguments& arguments);
Status run_new(const Arguments& arguments);
Status run_parts(const Arguments& arguments);
Status run_schema(const Arguments& arguments);

/// Takes the measures of `simulate` or `ac`, and writes them to standard output.
Status run_measures(const Model& model, MeasureOptions options, Arguments arguments);

/// Whether `simulate` or `ac` is to take measures: those given, or else the file's own, unless its
/// probes are replaced.
[[nodiscard]] bool is_measured(const Model& model, const Arguments& arguments, bool in_frequency);

[[nodiscard]] TransientOptions transient_options(const Arguments& arguments);
[[nodiscard]] MeasureOptions measure_options(const Arguments& arguments);
/// Those of `--at`, or of `--from` and `--to`; or none. @throws InputError
[[nodiscard]] std::vector<double> frequencies(const Arguments& arguments);
[[nodiscard]] std::size_t thread_count(const Arguments& arguments);

/// A value of a signal, with no digits that are far below its `largest`: those are the solver's.
[[nodiscard]] std::string beside(double value, double largest, const std::string& unit);

/// NAME=EXPRESSION, or an expression alone.
[[nodiscard]] Assignment maybe_named(const std::string& text);

/// FROM:TO, of which one may be left out. @throws InputError
[[nodiscard]] std::pair<std::optional<double>, std::optional<double>> parse_band(
    const std::string& text, const char* unit, const char* option);

/// Each NAME=VALUE of an option. @throws InputError
[[nodiscard]] std::vector<Assignment> assignments(const std::vector<std::string>& texts,
                                                  const std::string& option);

/// Whether the result goes to a file, and not to standard output.
[[nodiscard]] bool to_file(const Arguments& arguments);

/// What `--set`, `--probe`, `--about` and `--loop` say.
[[nodiscard]] LoadOptions load_options(const Arguments& arguments);

/// Loads the model, prints its warnings, and makes sure that the output can be written, in one of
/// these formats.
[[nodiscard]] Model open_model(const Arguments& arguments,
                               const std::vector<std::string>& formats = {".csv", ".txt"},
                               bool uses_probes = true);

/// Makes sure that the output can be written, is none of the inputs, and has one of these formats.
void check_output(const Arguments& arguments, std::vector<std::filesystem::path> inputs,
                  const std::vector<std::string>& formats);

/// The output's extension, in lower case.
[[nodiscard]] std::string extension(const Arguments& arguments);

/// Writes to `-o`, or else to standard output.
void write_text(const std::string& text, const Arguments& arguments);

/// Writes JSON, unless the output is a terminal or a `.txt` file. A terminal gets the text anyway.
void write_report(const std::string& text, const std::string& json, const Arguments& arguments);

/// A table for a terminal: all its rows if they are few, or else some.
[[nodiscard]] std::string preview(const Table& table, const Arguments& arguments, int digits);
/// Says how many rows there are, and where.
[[nodiscard]] std::string rows_line(const Table& table, const Arguments& arguments);

/// Whether a table would go to a terminal, so that a summary should stand in for it.
[[nodiscard]] bool wants_summary(const Arguments& arguments);

/// Writes CSV to `-o`, or else to standard output unless that is a terminal.
void write_table(const Table& table, const Arguments& arguments);

/// Set if the output's extension is that of a picture.
[[nodiscard]] std::optional<ImageFormat> image_format(const Arguments& arguments);

/// Writes the result's plot, if that is what `-o` names.
template <class Result>
[[nodiscard]] bool write_plot(const Model& model, const Result& result,
                              const Arguments& arguments) {
  const auto format = image_format(arguments);
  if (format) write_text(plot(result, {*format, model.title(), arguments.against}), arguments);
  return format.has_value();
}

[[nodiscard]] bool terminal_lacks_unicode();

/// A small plot for a terminal, if the result and the terminal allow one.
template <class Result>
[[nodiscard]] std::string sketch(const Result& result, const Arguments& arguments) {
  try {
    return terminal_lacks_unicode() ? "" : plot(result, {ImageFormat::Text, "", arguments.against});
  } catch (const InputError&) {
    return {};
  }
}

void print(const std::vector<Diagnostic>& diagnostics);
/// As a note, unless the model is linear and has no switches.
void print(const OperatingPoint& point);

/// A whole number, which may be written as "1e6" or "10k". @throws InputError
[[nodiscard]] std::size_t parse_count(const std::string& text, const char* option);

}  // namespace galvo::cli
