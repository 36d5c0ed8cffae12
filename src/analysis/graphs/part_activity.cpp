#include "analysis/graphs/part_activity.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/analyses.hpp"
#include "analysis/load.hpp"
#include "model/bondgraph/graph_names.hpp"
#include "model/mechanism.hpp"

namespace galvo::analysis {
namespace {

/// The runs are made at these tolerances, until two agree.
constexpr std::array activity_tolerances = {1e-7, 1e-9, 1e-11};
constexpr double activity_error = 1e-4;
/// One that does not settle, and is below this share of the model's energy, is the error of the
/// run.
constexpr double vanishing_activity = 1e-7;
/// An activity below this share of the largest is only held to that share's error.
constexpr double negligible_activity = 1e-3;

struct Metered {
  PartId part;
  std::string name;  ///< The ports of a bond graph's field share theirs.
  bool passive;
};

bool is_coupling(const ComponentType& type) {
  return type.is(Behaviour::Transformer) || type.is(Behaviour::Gyrator);
}

/// Whether it stores or loses energy, and neither supplies it nor only passes it on.
bool is_passive(const ComponentType& type) {
  const bool drives = std::ranges::count(type.attributes, Role::Drive, &AttributeSpec::role) > 0;
  return !drives && !is_coupling(type) && !type.is(Behaviour::Amplifier) &&
         !type.is(Behaviour::Constraint);
}

std::vector<Metered> metered_parts(const Network& network) {
  std::map<std::string, std::string, std::less<>> elements;  // of a bond graph, by their parts
  const bool graph = network.graph != nullptr;
  if (graph) {
    const bonds::Seating& seating = network.graph->seating;
    for (const bonds::Seat& seat : seating.seats) {
      const std::string& name = seating.file.graph.vertices[seat.vertex].name;
      elements[seat.coordinate.empty() ? seat.part : name] = name;
    }
  }
  std::vector<Metered> parts;
  for (PartId part = 0; part < network.part_count(); ++part) {
    const ComponentType& type = network.type(part);
    const auto own = elements.find(network.part_names[part]);
    const bool point = type.is(Behaviour::Body) && !has_inertia(network, part);
    if (!type.has_power() || type.wiring == Wiring::Named || type.wiring == Wiring::Linking ||
        point || type.is(Behaviour::Joint) || type.is(Behaviour::Branch) ||
        type.is(Behaviour::Hold) || type.is(Behaviour::StartHold) ||
        (graph && own == elements.end()))
      continue;
    parts.push_back(
        {part, graph ? own->second : std::string(network.part_names[part]), is_passive(type)});
  }
  return parts;
}

double total_variation(const PiecewisePolynomial& track) {
  double sum = 0;
  double level = 0;
  track.for_each_arc(track.from(), track.to(), [&](const PiecewisePolynomial::Arc& arc) {
    sum += std::abs(arc.first - level) + std::abs(arc.last - arc.first);
    level = arc.last;
  });
  return sum;
}

/// The first part on whose activity two runs differ, or their number.
std::size_t first_difference(const std::vector<double>& coarse, const std::vector<double>& fine) {
  const double floor = negligible_activity * std::ranges::max(fine);
  std::size_t k = 0;
  while (k < coarse.size() &&
         std::abs(coarse[k] - fine[k]) <= activity_error * std::max(fine[k], floor))
    ++k;
  return k;
}

/// The most that the model stores in a run, or that the weight of a body takes or gives.
double energy_scale(const Network& model, const ActivityOptions& options) {
  LoadOptions loading = model.options;
  loading.probes = {{"energy 0", "stored()"}};
  for (PartId part = 0; part < model.part_count(); ++part) {
    for (const char* axis : {"x", "y", "z"}) {
      const auto gravity = model.type(part).is(Behaviour::Body)
                               ? model.constant(part, std::string("g") + axis)
                               : std::nullopt;
      if (!gravity) continue;
      loading.probes.emplace_back(fmt::format("energy {}", loading.probes.size()),
                                  fmt::format("{} N * {}({})", *gravity * model.value(part, "mass"),
                                              axis, model.part_names[part]));
    }
  }
  Network gauged;
  reload(model, loading, gauged);
  const Table table = analysis::simulate(gauged, {.stop = options.stop,
                                                  .points = 101,
                                                  .start = options.start,
                                                  .progress = options.progress})
                          .table;
  double scale = 0;
  for (const Assignment& probe : loading.probes) {
    for (const double value : table[probe.name]) scale = std::max(scale, std::abs(value));
  }
  return scale;
}

void add_ranking(const std::vector<Metered>& parts, const std::vector<double>& activities,
                 ActivityResult& result) {
  double whole = 0;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    if (k == 0 || parts[k].name != parts[k - 1].name)
      result.parts.push_back(
          {parts[k].name, 0, parts[k].passive ? std::optional(0.0) : std::nullopt});
    result.parts.back().activity += activities[k];
    whole += parts[k].passive ? activities[k] : 0;
  }
  for (PartActivity& each : result.parts) {
    if (each.share && whole > 0) each.share = each.activity / whole;
  }
  std::ranges::stable_sort(result.parts, std::greater(), [](const PartActivity& each) {
    return std::pair{each.share.has_value(), each.activity};
  });
}

}  // namespace

ActivityResult rank_by_activity(const Network& model, const ActivityOptions& options) {
  const std::vector<Metered> parts = metered_parts(model);
  if (parts.empty())
    throw InputError("the model has no part with a power, so none has an activity",
                     "a flow of heat is no power of a bond");
  Network network = model;
  network.probes.clear();
  network.transient.from = 0;
  for (const Metered& each : parts) {
    // What a coupling takes in at one port, it gives out at the other.
    const Expr power = network.read(
        {Signal::Type::Power, each.part, is_coupling(network.type(each.part)) ? 0 : absent});
    network.probes.push_back(
        {.column = {"activity(" + std::string(network.part_names[each.part]) + ")", "J"},
         .expression = apply(Op::Integral, power, network.pool.constant(0)).id()});
  }
  ActivityResult result;
  std::vector<double> coarse;
  std::vector<double> fine;
  const auto inspect = [&](const std::vector<PiecewisePolynomial>& tracks) {
    fine.clear();
    std::ranges::transform(tracks, std::back_inserter(fine), total_variation);
    return true;
  };
  for (const double rtol : activity_tolerances) {
    coarse = fine;
    const TransientResult run = analysis::simulate(network,
                                                   {.stop = options.stop,
                                                    .points = 2,
                                                    .start = options.start,
                                                    .rtol = rtol,
                                                    .progress = options.progress},
                                                   {.inspect = inspect});
    result.sure = run.sure;
    result.diagnostics = run.diagnostics;
    if (first_difference(coarse, fine) == parts.size()) break;
  }
  if (first_difference(coarse, fine) < parts.size()) {
    // A body that swings freely only moves energy between its weight and its inertia.
    const double noise = vanishing_activity * energy_scale(model, options);
    for (std::size_t k = 0; k < parts.size(); ++k) {
      if (fine[k] <= noise && std::abs(coarse[k] - fine[k]) > activity_error * fine[k])
        coarse[k] = fine[k] = 0;
    }
  }
  if (const std::size_t k = first_difference(coarse, fine); k < parts.size()) {
    result.sure = false;
    result.diagnostics.push_back(
        network.sources.diagnostic(Severity::Warning, network.span(parts[k].part),
                                   fmt::format("galvo is not sure of the activity of {}: its two "
                                               "tightest runs give {:.6g} J and {:.6g} J",
                                               quote(parts[k].name), coarse[k], fine[k]),
                                   "the motion may be chaotic, and a shorter run sure"));
  }
  add_ranking(parts, fine, result);
  return result;
}

}  // namespace galvo::analysis
