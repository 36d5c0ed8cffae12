#include "graphics/report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "analysis/linear/linearisation.hpp"
#include "analysis/linear/phasors.hpp"
#include "base/markup.hpp"
#include "galvo/check.hpp"
#include "galvo/convert.hpp"
#include "galvo/equations.hpp"
#include "galvo/views.hpp"
#include "graphics/report/page.hpp"
#include "graphics/report/survey.hpp"
#include "model/bondgraph/graph_names.hpp"

namespace galvo {
namespace {

using namespace reporting;
using picture::number_text;
using picture::quantity_text;

std::string title_of(const Model& model) {
  if (!model.title().empty()) return model.title();
  return model.files().empty() ? "Model" : model.files()[0].filename().string();
}

class Reporter {
 public:
  Reporter(const Model& model, const ReportOptions& options, Proof proof = Proof::Made)
      : model_(model),
        network_(model.network()),
        options_(options),
        proof_(proof),
        page_(title_of(model)) {}

  ReportResult run() {
    page_.section("Schematic", [&] { page_.html(draw(model_)); });
    page_.section("Motion", [&] { add_motion(); });
    page_.section("Waveforms", [&] { add_waveforms(); });
    page_.section("Energy", [&] { add_energy(); });
    page_.section("Frequency response", [&] { add_response(); });
    page_.section("Modes", [&] { add_modes(); });
    page_.section("Derivation",
                  [&] { page_.html(noted(equations(model_, {.style = {Format::Html}})).text); });
    page_.section("Analogues", [&] { add_analogues(); });
    page_.section("Bond graph", [&] { add_bond_graph(); });
    result_.html = page_.finish();
    return std::move(result_);
  }

  std::string motion_alone() {
    add_motion();
    return page_.body();
  }

 private:
  /// Shows a result's warnings, and passes them on.
  template <class Result>
  Result noted(Result result) {
    if constexpr (requires { result.sure; }) result_.sure = result_.sure && result.sure;
    for (const Diagnostic& each : result.diagnostics) {
      if (each.severity == Severity::Note) continue;
      page_.html("<p class=\"warning\">Warning: " + escape_markup(each.message) + ".</p>\n");
      result_.diagnostics.push_back(each);
    }
    return result;
  }

  [[nodiscard]] TransientOptions run_options() const {
    return {.stop = options_.stop, .fewest_points = 4001, .progress = options_.progress};
  }

  const Survey& survey() {
    drawing::check_drawable(network_);
    return survey_ ? *survey_ : survey_.emplace(network_, run_options());
  }

  void add_motion() {
    if (std::ranges::all_of(network_.signatures, [](const Signature& signature) {
          return std::ranges::none_of(signature.ports, has_position, &PortUse::domain);
        }))
      throw InputError("the model has no moving part");
    const drawing::Motion& motion = survey().motion;
    std::vector<picture::Picture> scenes = {drawing::mechanism(network_, {.motion = &motion})};
    if (scenes[0].tracks.empty() && scenes[0].poses.empty()) {
      scenes = {drawing::schematic(network_, {.open = true, .motion = &motion}).picture};
      if (scenes[0].tracks.empty()) scenes.clear();
      if (!scenes.empty())
        page_.say("Movements are not to scale, but are in proportion to each other.");
      for (const auto& [node, angles] : motion.displacements) {
        if (is_angle(network_.domains[node]) && scenes.size() < 4)
          scenes.push_back(drawing::dial(network_.graph ? describe_node(network_, node)
                                                        : std::string(network_.node_names[node]),
                                         angles));
      }
    }
    if (scenes.empty()) throw InputError("nothing moves during the run");
    page_.animation(scenes, motion.times);
  }

  void add_waveforms() {
    const TransientResult run = noted(simulate(model_, run_options()));
    page_.chart(plotting::waveforms(run.table));
    std::vector<std::vector<std::string>> rows = {{"probe", "minimum", "maximum", "final"}};
    for (std::size_t k = 0; k < run.ranges.size(); ++k) {
      const Column& column = run.table.columns()[k + 1];
      const auto [minimum, maximum, last] = run.ranges[k];
      auto& row = rows.emplace_back(1, column.name);
      for (const double value : {minimum, maximum, last})
        row.push_back(quantity_text(
            std::abs(value) < 1e-4 * std::max(-minimum, maximum) ? 0 : value, column.unit));
    }
    page_.table(rows);
  }

  void add_energy() {
    if (survey().flows.empty()) {
      page_.say("Every part ends the run with the energy that it began with.");
    } else {
      page_.say(
          "Over the whole run, energy went from the parts on the left to those on the right.");
      page_.html(write_svg(paint_flows(survey().flows), "Energy flows"));
    }
    page_.chart(plotting::waveforms(survey().totals));
  }

  void add_response() {
    const bool together = options_.input.empty() && ac_sources(network_).size() > 1;
    const std::string input =
        together ? "" : std::string(network_.part_names[find_source(network_, options_.input)]);
    page_.say(together ? "With every source at its own amplitude."
                       : "From the source " + input + ", per SI unit of it.");
    // A power has no response, but the other probes still do.
    auto shown = std::make_shared<Network>(network_);
    if (auto probes = probes_with_phasors(network_); !probes.empty()) shown->probes = probes;
    page_.chart(
        plotting::bode(noted(ac(Model(shown), {.input = input,
                                               .columns = {AcColumn::Magnitude, AcColumn::Phase},
                                               .progress = options_.progress}))
                           .table));
  }

  void add_modes() {
    constexpr std::size_t most = 30;
    const ModeResult found = noted(modes(model_, {.progress = options_.progress}));
    if (found.modes.empty()) throw InputError("no energy store is free to move");
    std::vector<std::vector<std::string>> rows = {
        {"pole (rad/s)", "frequency", "damping ratio", "where its energy is"}};
    for (const Mode& mode : std::span(found.modes).first(std::min(most, found.modes.size()))) {
      std::string holders;
      for (const auto& [part, fraction] :
           std::span(mode.energy).first(std::min<std::size_t>(4, mode.energy.size())))
        holders += (holders.empty() ? "" : ", ") + part +
                   (mode.drift ? "" : " " + number_text(100 * fraction, 2) + "%");
      rows.push_back(
          {number_text(mode.pole.real(), 5) +
               (mode.pole.imag() == 0 ? "" : " ± " + number_text(mode.pole.imag(), 5) + "j"),
           mode.drift ? "free drift" : quantity_text(mode.frequency, "Hz"),
           mode.drift ? "" : number_text(mode.damping, 4), holders});
    }
    page_.say(to_string(found.point));
    if (found.modes.size() > most)
      page_.say(fmt::format("These are the slowest {} of {}.", most, found.modes.size()));
    page_.table(rows);
    plotting::Figure planes = plotting::poles_and_zeros(found);
    page_.html("<div class=\"row\">\n");
    for (plotting::Panel& plane : planes)
      page_.html("<figure>" + write_svg(plotting::paint({std::move(plane)}, ""), "Poles") +
                 "</figure>\n");
    page_.html("</div>\n");
  }

  void add_analogues() {
    drawing::check_drawable(network_);
    const bool circuit =
        std::ranges::all_of(network_.domains.begin() + 1, network_.domains.end(),
                            [](Domain domain) { return traits(domain).drawn == Drawn::AsCircuit; });
    std::string figures;
    std::vector<std::string> refusals;
    for (const Analogy analogy : {Analogy::Impedance, Analogy::Mobility}) {
      const char* const name =
          analogy == Analogy::Impedance
              ? "Impedance analogy: force is voltage, and a mass is an inductor."
              : "Mobility analogy: force is current, and a mass is a capacitor.";
      std::string shown;
      try {
        const Conversion done = convert(model_,
                                        {.to = circuit ? Target::Mechanical : Target::Electrical,
                                         .analogy = analogy,
                                         .progress = options_.progress},
                                        proof_);
        shown = draw(parse(done.text));
        if (!done.deviation)
          shown += "<p class=\"warning\">This could not be checked against the original.</p>";
      } catch (const Cancelled&) {
        throw;
      } catch (const Error& error) {
        shown =
            "<p>There is none: " + escape_markup(refusals.emplace_back(reason(error))) + ".</p>";
      }
      figures += fmt::format("<figure>\n<figcaption>{}</figcaption>\n{}</figure>\n", name, shown);
    }
    if (refusals.size() == 2) throw InputError(refusals[0]);
    page_.html("<div class=\"row\">\n" + figures + "</div>\n");
  }

  void add_bond_graph() {
    if (network_.graph) return page_.html(draw(model_, {Diagram::BondGraph}));
    drawing::check_drawable(network_);
    const ConvertOptions options{.to = Target::BondGraph, .progress = options_.progress};
    page_.html(draw(parse(convert(model_, options, proof_).text), {Diagram::BondGraph}));
  }

  const Model& model_;
  const Network& network_;
  const ReportOptions& options_;
  Proof proof_;
  Page page_;
  std::optional<Survey> survey_;
  ReportResult result_;
};

}  // namespace

std::string animation(const Model& model, const ReportOptions& options) {
  return Reporter(model, options).motion_alone();
}

ReportResult report(const Model& model, const ReportOptions& options) {
  return report(model, options, Proof::Made);
}

ReportResult report(const Model& model, const ReportOptions& options, Proof proof) {
  static_cast<void>(check(model));
  if (!options.input.empty()) static_cast<void>(find_source(model.network(), options.input));
  if (options.stop && !(*options.stop > 0))
    throw InputError("the stop time must be above zero", "a run starts at t = 0");
  return Reporter(model, options, proof).run();
}

}  // namespace galvo
