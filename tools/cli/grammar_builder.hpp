#pragma once

#include "grammar.hpp"

namespace galvo::cli {

/// Tells an app of each command and option.
class Grammar {
 public:
  Grammar(CLI::App& app, Invocation& typed)
      : app_(app), arguments_(typed.arguments), chosen_(typed.command) {}

  void add_all();

 private:
  CLI::App& add_bare(const char* name, const char* summary, const Command& command,
                     const char* examples);
  /// A command that reads a model.
  CLI::App& add(const char* name, const char* summary, const Command& command,
                const char* examples);
  static CLI::Option* text(CLI::App& sub, const char* flag, std::optional<std::string>& value,
                           const char* type, const char* summary);
  /// An option that may repeat.
  static CLI::Option* several(CLI::App& sub, const char* flag, std::vector<std::string>& values,
                              const char* type, const char* summary);
  void add_pictures();
  void add_serve();
  void add_aids();

  template <class Value>
  static CLI::Option* choice(CLI::App& sub, const char* flag, Value& value,
                             const std::vector<std::string>& names, const char* summary) {
    return sub.add_option(flag, value, summary)
        ->transform(CLI::IsMember(names, CLI::ignore_case))
        ->type_name("");
  }

  /// A choice that stands for a value of the library's.
  template <class Value>
  static CLI::Option* named(CLI::App& sub, const char* flag, std::optional<Value>& value,
                            const std::map<std::string, Value>& known, const char* summary) {
    std::vector<std::string> names;
    names.reserve(known.size());
    for (const auto& each : known) names.push_back(each.first);
    return sub
        .add_option_function<std::string>(
            flag, [&value, &known](const std::string& name) { value = known.at(name); }, summary)
        ->transform(CLI::IsMember(names, CLI::ignore_case))
        ->type_name("");
  }

  // In grammar_options.cpp.
  void add_overlay(CLI::App& sub);
  void add_formulation(CLI::App& sub, const char* summary);
  void add_frequencies(CLI::App& sub);
  void add_temperature(CLI::App& sub);
  CLI::Option* add_input(CLI::App& sub, const char* summary);
  void add_drive(CLI::App& sub);
  void add_start(CLI::App& sub);
  void add_run(CLI::App& sub);
  void add_measure(CLI::App& sub);
  void add_threads(CLI::App& sub);
  /// How `sweep`, `sensitivity` and `seek` measure.
  void add_study(CLI::App& sub);
  /// `--with` and `--column` belong to the `--data` before them, so they are taken as they come.
  void add_data(CLI::App& sub);
  void add_style(CLI::App& sub);

  // In grammar_analyses.cpp.
  void add_simulate();
  void add_periodic();
  void add_run_all();
  void add_steady();
  void add_ac();
  void add_noise();
  void add_modes();
  void add_state_space();
  void add_margins();
  void add_activity();

  // In grammar_studies.cpp.
  void add_sweep();
  void add_sensitivity();
  void add_seek();
  void add_fit();
  void add_ladder();

  // In grammar_formulas.cpp.
  void add_kinematics();
  void add_equations();
  void add_transfer();
  void add_convert();

  CLI::App& app_;
  Arguments& arguments_;
  Command& chosen_;
};

}  // namespace galvo::cli
