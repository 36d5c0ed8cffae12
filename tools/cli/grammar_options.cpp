// The options that several commands share.

#include "grammar_builder.hpp"

namespace galvo::cli {

void Grammar::add_overlay(CLI::App& sub) {
  several(sub, "--vary", arguments_.vary, "NAME=VALUES",
          "Plot a curve for each of a few values, such as R=1k,2k,5k")
      ->expected(1);
}

void Grammar::add_formulation(CLI::App& sub, const char* summary) {
  static const std::map<std::string, Formulation> known = {
      {"mixed", Formulation::Mixed},
      {"charge", Formulation::Charge},
      {"flux", Formulation::Flux},
      {"minimal", Formulation::Minimal},
      {"minimal-flux", Formulation::MinimalFlux}};
  named(sub, "--formulation", arguments_.formulation, known, summary);
}

void Grammar::add_frequencies(CLI::App& sub) {
  auto* list =
      several(sub, "--at", arguments_.at, "F1,F2,...", "Frequencies in Hz")->delimiter(',');
  auto* from = text(sub, "--from", arguments_.from, "F", "The start of a range")->excludes(list);
  text(sub, "--to", arguments_.to, "F", "Its end")->excludes(list);
  text(sub, "--points", arguments_.points, "N", "How many frequencies it has")->needs(from);
  sub.add_flag("--linear", arguments_.linear, "Space them evenly, not logarithmically")
      ->needs(from);
}

void Grammar::add_temperature(CLI::App& sub) {
  text(sub, "--temperature", arguments_.temperature, "T",
       "That of thermal noise, such as 77K or 25degC (300.15K)");
}

CLI::Option* Grammar::add_input(CLI::App& sub, const char* summary) {
  return sub.add_option("--input", arguments_.input, summary)->type_name("SOURCE");
}

void Grammar::add_drive(CLI::App& sub) {
  auto* input = add_input(sub, "The source to drive, if there are several");
  text(sub, "--impedance", arguments_.impedance, "SOURCE",
       "Give the impedance Z that this source sees")
      ->excludes(input);
}

void Grammar::add_start(CLI::App& sub) {
  static const std::map<std::string, Start> starts = {{"rest", Start::Rest},
                                                      {"steady", Start::Steady}};
  named(sub, "--start", arguments_.start, starts, "How the stores begin");
}

void Grammar::add_run(CLI::App& sub) {
  text(sub, "--stop", arguments_.stop, "TIME", "When the run ends, such as 3ms");
  add_start(sub);
  text(sub, "--rtol", arguments_.rtol, "NUMBER",
       "Run once at this tolerance, with no estimate of the error");
}

void Grammar::add_measure(CLI::App& sub) {
  several(sub, "--measure", arguments_.measures, "NAME=MEASURE", "A number to take; may repeat");
  sub.footer(sub.get_footer() + R"(

Measures, of a probe or a signal P. A last argument FROM:TO is a window.
  in time:       max min swing argmax argmin mean rms final overshoot rise period (P),
                 settling(P, 2%), at slope (P, TIME), when(P, LEVEL), area(P),
                 rising falling crossing (P, LEVEL, COUNT),
                 harmonic(P, N), harmonic_phase(P, N), thd(P)
  in frequency:  peak bandwidth cutoff (P), and max, at and the like
                 of mag db phase re im delay (P), as in min(db(P), 10:950)
  of noise:      rms, at, max and the like of noise(P), input_noise(P) or noise(P, PART);
                 share(noise(P, PART))
  of a loop:     phase_margin gain_margin crossover (P)
  others:        steady(P), damping(), frequency())");
}

void Grammar::add_threads(CLI::App& sub) {
  text(sub, "--threads", arguments_.threads, "N", "How many to use (one a core)");
}

void Grammar::add_study(CLI::App& sub) {
  add_measure(sub);
  add_run(sub);
  sub.add_flag("--periodic", arguments_.periodic,
               "Measure the periodic steady state in place of a run");
  text(sub, "--period", arguments_.period, "TIME", "The same, with this period");
  static const std::map<std::string, Method> methods = {
      {"auto", Method::Auto}, {"ida", Method::Ida}, {"radau", Method::Radau}};
  named(sub, "--method", arguments_.method, methods, "The integrator (auto)");
  add_drive(sub);
  text(sub, "--from", arguments_.from, "F", "The start of the band for measures in frequency");
  text(sub, "--to", arguments_.to, "F", "Its end");
  add_temperature(sub);
}

void Grammar::add_data(CLI::App& sub) {
  using Take = std::function<void(const std::string&)>;
  const auto in_order = [&](const char* flag, const char* type, const char* summary,
                            const Take& take) {
    return sub.add_option_function<std::string>(flag, take, summary)
        ->type_name(type)
        ->trigger_on_parse();
  };
  auto& data = arguments_.data;
  in_order("--data", "FILE", "The measurements; may repeat", [&data](const std::string& file) {
    data.push_back({file});
  })->required();
  in_order("--with", "NAME=VALUE", "Set a value for the file before this; may repeat",
           [&data](const std::string& value) {
             if (data.empty()) throw CLI::ValidationError("--with", "put it after its --data");
             data.back().with.push_back(value);
           });
  in_order("--column", "PROBE=COLUMN",
           "Which column, by title or number, is a probe or t; may repeat",
           [&data, &early = arguments_.columns](const std::string& value) {
             (data.empty() ? early : data.back().columns).push_back(value);
           });
}

void Grammar::add_style(CLI::App& sub) {
  static const std::map<std::string, Format> formats = {
      {"text", Format::Text},   {"ascii", Format::Ascii},
      {"latex", Format::Latex}, {"latex-document", Format::LatexDocument},
      {"json", Format::Json},   {"sympy", Format::Sympy},
      {"html", Format::Html}};
  named(sub, "--format", arguments_.format, formats,
        "How to write it, unless -o says: .txt, .tex, .html, .json or .py");
  sub.add_flag("--numbers", arguments_.numbers, "Put values, in SI, in place of symbols");
  several(sub, "--keep", arguments_.keep, "NAME,...", "The same, but for these symbols")
      ->delimiter(',');
  sub.add_flag("--expand", arguments_.expand, "Write formulas and waveforms out, not by name");
  several(sub, "--limit", arguments_.limits, "NAME=0|inf",
          "Let a parameter go to zero or infinity; may repeat");
}

}  // namespace galvo::cli
