#include "results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "downloads.hpp"
#include "galvo/check.hpp"
#include "galvo/convert.hpp"
#include "galvo/quantity.hpp"
#include "galvo/run.hpp"
#include "galvo/state_equations.hpp"
#include "galvo/views.hpp"

namespace galvo::workbench {
namespace {

/// Enough for a curve that is as wide as a screen.
constexpr std::size_t plotted_rows = 1501;

/// A model with no moving part has a mechanical analogue, and any other an electrical one.
const char* analogue_domain(const Model& model) {
  const auto nodes = check(model).nodes;
  const bool is_circuit = std::ranges::all_of(
      nodes, [](const auto& each) { return each.first == "electrical" || each.second == 0; });
  return is_circuit ? "mechanical" : "electrical";
}

constexpr std::array range_words = {"max", "min", "final"};

Json range_measures(const Model& model) {
  Json all = Json::array();
  for (const std::string& probe : model.probes()) {
    for (const char* word : range_words) all.push_back(fmt::format("{}({})", word, probe));
  }
  return all;
}

Json settings_for(const Model& model, Json request) {
  const Contents own = contents(model);
  const auto command =
      arguments_of(request.at("id"), {{"name", "-"}, {"stop", "?"}, {"to", "?"}, {"measure", "?"}});
  const auto takes = [&](const char* option) { return std::ranges::count(command, option) > 0; };
  if (takes("--stop") && !own.stop && request["stop"].is_null())
    request["stop"] = fmt::format("{:g}", suggest_stop(model));
  if (takes("--measure") && request["measure"].empty() && !has_own_measures(model, false))
    request["measure"] = range_measures(model);
  if (takes("--to")) request["to"] = analogue_domain(model);
  if (request["input"].is_null() ||
      std::ranges::count(own.sources, request["input"].get<std::string>()) == 0)
    request["input"] =
        own.sources.size() > 1 && !own.has_ac_amplitudes ? Json(own.sources[0]) : Json();
  return request;
}

class Viewer {
 public:
  Viewer(Model model, const Json& request, const ProgressCallback& progress)
      : model_(std::move(model)), settings_(settings_for(model_, request)), progress_(progress) {}

  Json show(const std::string& view) {
    static const std::map<std::string, void (Viewer::*)()> views = {
        {"waveforms", &Viewer::waveforms}, {"response", &Viewer::response},
        {"poles", &Viewer::poles},         {"measures", &Viewer::measures},
        {"motion", &Viewer::motion},       {"schematic", &Viewer::diagram},
        {"bondgraph", &Viewer::diagram},   {"blocks", &Viewer::diagram},
        {"impedance", &Viewer::analogue},  {"mobility", &Viewer::analogue},
        {"terms", &Viewer::terms},         {"equations", &Viewer::formulas},
        {"states", &Viewer::formulas},     {"transfer", &Viewer::formulas}};
    if (!views.contains(view)) throw InputError(fmt::format("there is no view '{}'", view));
    (this->*views.at(view))();
    shown_["command"] = command_line(arguments_of(id(), settings_));
    shown_["diagnostics"] = as_json(said_);
    return shown_;
  }

 private:
  [[nodiscard]] std::string id() const { return settings_.at("id"); }
  [[nodiscard]] std::string input() const {
    return settings_.at("input").is_null() ? "" : settings_.at("input");
  }
  [[nodiscard]] std::optional<double> stop() const {
    const Json given = settings_.value("stop", Json());
    return given.is_null()
               ? std::nullopt
               : std::optional(parse_quantity(given.get<std::string>(), "s", "the end of the run"));
  }

  template <class Result>
  Result noted(Result result) {
    if constexpr (requires { result.sure; }) shown_["sure"] = shown_["sure"] == true && result.sure;
    said_.insert(said_.end(), result.diagnostics.begin(), result.diagnostics.end());
    return result;
  }
  void note(const OperatingPoint& point) {
    if (point.choice != OperatingPoint::Choice::Any || !point.states.empty())
      said_.push_back({Severity::Note, to_string(point)});
  }

  TransientResult run() {
    return noted(
        simulate(model_, {.stop = stop(), .fewest_points = plotted_rows, .progress = progress_}));
  }

  void waveforms() {
    shown_["html"] = chart(run());
    if (const auto end = stop() ? stop() : contents(model_).stop)
      shown_["stop"] = format_quantity(*end, "s");
  }

  void response() {
    const AcResult found = noted(ac(model_, {.input = input(), .progress = progress_}));
    note(found.point);
    shown_["html"] = chart(found);
  }

  void poles() {
    const ModeResult found = noted(modes(model_, {.progress = progress_}));
    if (found.modes.empty())
      throw InputError("the model has no poles, since no store of energy is free");
    note(found.point);
    Json& rows = shown_["table"] = Json::array({{"pole (rad/s)", "frequency", "damping"}});
    for (const Mode& mode : found.modes) {
      const std::string pair =
          mode.pole.imag() == 0 ? "" : fmt::format(" ± {:.5g}j", mode.pole.imag());
      rows.push_back({fmt::format("{:.5g}{}", mode.pole.real(), pair),
                      mode.drift ? "free drift" : format_quantity(mode.frequency, "Hz", 4),
                      mode.drift ? "" : fmt::format("{:.4g}", mode.damping)});
    }
    for (const auto pole : found.poles)
      shown_["poles"].push_back({{"x", pole.real()}, {"y", pole.imag()}});
  }

  /// The range of a probe has no digits that are far below its peak: those are the solver's.
  void measures() {
    MeasureOptions options{.stop = stop(), .progress = progress_};
    for (const std::string each : settings_["measure"]) options.measures.emplace_back("", each);
    const Table table = noted(options.measures.empty() ? take_own_measures(model_, options)
                                                       : measure(model_, options))
                            .table;
    const bool are_ranges = settings_["measure"] == range_measures(model_);
    Json& rows = shown_["table"] = Json::array({Json::array({"measure", "value"})});
    table.for_each_row([&](std::span<const double> values) {
      for (std::size_t k = 0; k < values.size(); ++k) {
        const std::size_t first = k - k % range_words.size();
        const double peak = are_ranges ? std::max(values[first], -values[first + 1]) : 0;
        const double value = std::abs(values[k]) < 1e-5 * peak ? 0 : values[k];
        const auto& [name, unit] = table.columns()[k];
        rows.push_back(
            Json::array({name, std::isnan(value) ? "none" : format_quantity(value, unit, 4)}));
      }
    });
  }

  void motion() { shown_["html"] = animation(model_, {.stop = stop(), .progress = progress_}); }

  void diagram() {
    shown_["html"] = draw(model_, {id() == "schematic" ? Diagram::Schematic
                                   : id() == "blocks"  ? Diagram::Blocks
                                                       : Diagram::BondGraph});
  }

  void analogue() {
    const Conversion done = noted(convert(
        model_, {.to = settings_.at("to") == "mechanical" ? Target::Mechanical : Target::Electrical,
                 .analogy = id() == "mobility" ? Analogy::Mobility : Analogy::Impedance,
                 .progress = progress_}));
    shown_["html"] = draw(parse(done.text));
  }

  void terms() { shown_["html"] = noted(equations_by_part(model_)).text; }

  void formulas() {
    const Style style{Format::Html};
    shown_["html"] =
        noted(id() == "states"     ? state_equations(model_, {.style = style})
              : id() == "transfer" ? transfer(model_, {.style = style, .input = input()})
                                   : equations(model_, {.style = style}))
            .text;
  }

  Model model_;
  Json settings_;
  const ProgressCallback& progress_;
  Json shown_ = {{"sure", true}};
  std::vector<Diagnostic> said_;
};

}  // namespace

Json with_defaults(const Json& request) {
  try {
    return settings_for(load(request.at("name").get<std::string>()), request);
  } catch (const InputError&) {
    return request;  // the command will say what is wrong
  }
}

Json show_view(const Json& request, const ProgressCallback& progress) {
  const std::string file = request.at("name");
  const std::string view = request.at("view");
  std::optional<Model> model;
  try {
    model = load(file);
  } catch (const InputError& error) {
    const auto conflict =
        view == "bondgraph" ? draw_conflict(file, {Diagram::BondGraph}) : std::nullopt;
    if (!conflict)
      return {{"failed", true}, {"broken", true}, {"diagnostics", as_json(error.diagnostics())}};
    return {{"html", *conflict},
            {"sure", true},
            {"diagnostics", as_json(error.diagnostics())},
            {"command", command_line(arguments_of(view, request))}};
  }
  return Viewer(*model, request, progress).show(view);
}

}  // namespace galvo::workbench
