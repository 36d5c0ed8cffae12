#include <fmt/core.h>

#include <numbers>

#include "analysis/analyses.hpp"
#include "analysis/linearisation.hpp"
#include "analysis/phase.hpp"
#include "base/limits.hpp"
#include "base/spool.hpp"
#include "galvo/quantity.hpp"
#include "lagrangian/assemble.hpp"
#include "numerics/small_signal.hpp"

namespace galvo::analysis {
namespace {

constexpr double pi = std::numbers::pi;

void check_options(const AcOptions& options) {
  if (options.frequencies.empty() || options.frequencies.size() > limits::frequencies) {
    throw InputError(
        fmt::format("at least one frequency is needed, and at most {}", limits::frequencies),
        "pass --at 100,1k for a list, or --from 10 --to 10k for a range");
  }
  if (!std::ranges::all_of(options.frequencies, [](double f) { return f >= 0 && f < 1e100; })) {
    throw InputError("a frequency must be finite, and not negative");
  }
  if (options.columns.empty()) throw InputError("no columns are asked for");
}

std::vector<Column> make_columns(const std::vector<Column>& responses,
                                 const std::vector<AcColumn>& parts) {
  std::vector<Column> columns = {{"f", "Hz"}};
  for (const Column& response : responses) {
    const std::array<Column, 6> kinds = {
        Column{"mag", response.unit}, {"db", "dB"},          {"phase", "deg"},
        {"re", response.unit},        {"im", response.unit}, {"delay", "s"}};
    for (const AcColumn part : parts) {
      const Column& kind = kinds.at(static_cast<std::size_t>(part));
      columns.push_back({fmt::format("{}({})", kind.name, response.name), kind.unit});
    }
  }
  return columns;
}

double part_of(AcColumn part, std::complex<double> value, double phase, double delay) {
  switch (part) {
    case AcColumn::Magnitude: return std::abs(value);
    case AcColumn::Decibels: return 20 * std::log10(std::abs(value));
    case AcColumn::Phase: return phase * 180 / pi;
    case AcColumn::Real: return value.real();
    case AcColumn::Imaginary: return value.imag();
    case AcColumn::Delay: break;
  }
  return delay;
}

class Sweep {
 public:
  Sweep(const Network& network, const AcOptions& options, SmallSignal& model, bool electrical)
      : network_(network),
        options_(options),
        model_(model),
        electrical_(electrical),
        with_phase_(std::ranges::count(options.columns, AcColumn::Phase) > 0),
        with_delay_(with_phase_ || std::ranges::count(options.columns, AcColumn::Delay) > 0) {}

  void run(Spool& rows) {
    std::optional<FrequencyPoint> previous;
    std::vector<double> phases;
    for (const double frequency : options_.frequencies) {
      done_ = static_cast<double>(rows.rows()) / static_cast<double>(options_.frequencies.size());
      const auto point = sample(frequency);
      if (!point) {
        throw SolverError(
            fmt::format("the model has a pole at {}, where its response is infinite or not unique",
                        format_quantity(frequency, "Hz")),
            "use a frequency a little to one side, or add some loss");
      }
      phases.resize(point->values.size());
      std::vector<double> turns(phases.size());
      if (with_phase_ && previous)
        turns = phase_turns(*previous, *point, [&](double f) { return sample(f); });
      std::vector<double> row = {frequency};
      for (std::size_t k = 0; k < phases.size(); ++k) {
        const auto value = point->values[k] + std::complex(0.0, 0.0);  // no negative zero
        phases[k] =
            std::arg(value) +
            2 * pi *
                (previous ? std::round((phases[k] + turns[k] - std::arg(value)) / (2 * pi)) : 0);
        for (const AcColumn part : options_.columns)
          row.push_back(part_of(part, value, phases[k], -point->slopes[k].real()));
      }
      rows.append(row);
      previous = point;
    }
  }

 private:
  std::optional<FrequencyPoint> sample(double frequency) {
    if (options_.progress && !options_.progress({1, done_})) throw Cancelled();
    const auto response = model_.at({0, 2 * pi * frequency}, with_delay_);
    if (!response) return std::nullopt;
    FrequencyPoint point{frequency};
    for (std::size_t k = 1; k < response->values.size(); ++k) {
      const auto value = response->values[k];
      point.values.push_back(options_.impedance ? value : value / network_.probes[k - 1].scale);
      point.slopes.push_back(with_delay_ && value != 0.0 ? response->slopes[k] / value : 0.0);
    }
    if (!options_.impedance) return point;
    // The source's through variable enters it, so the rest of the network takes its negative.
    const std::size_t top = electrical_ ? 0 : 1;
    if (point.values[1 - top] == 0.0) return std::nullopt;
    return FrequencyPoint{frequency,
                          {-point.values[top] / point.values[1 - top]},
                          {point.slopes[top] - point.slopes[1 - top]}};
  }

  const Network& network_;
  const AcOptions& options_;
  SmallSignal& model_;
  bool electrical_;
  bool with_phase_;
  bool with_delay_;
  double done_ = 0;
};

}  // namespace

AcResult ac(const Network& network, const AcOptions& options) {
  const PartId source = find_source(network, options.input);
  check_options(options);
  AssemblyOptions assembly{.input = source};
  if (const auto [a, b] = network.port(source, 0); options.impedance)
    assembly.outputs = {{Signal::Type::Across, a, b}, {Signal::Type::Through, source, 0}};
  const Dae dae = assemble(network, assembly);
  System system(dae);
  const std::size_t outputs = options.impedance ? 2 : network.probes.size();
  AcResult result;
  const Equilibrium point = linearisation_point(system, options.progress, result.diagnostics);
  SmallSignal model(system, point.y.data(), {.held = true, .modes = point.modes.data()}, outputs);

  const Domain domain = network.variant(source).ports.front().domain;
  const bool circuit = domain == Domain::Electrical;
  std::vector<Column> responses;
  if (options.impedance) {
    const Dimension ratio = quantity(domain, Variable::Across).dimension /
                            quantity(domain, Variable::Through).dimension;
    responses.push_back({"Z", unit_name(ratio.pow(circuit ? 1 : -1))});
  } else {
    for (const Probe& probe : network.probes)
      responses.push_back({probe.column.name, per_input(probe.column.unit, network, source)});
  }
  auto columns = make_columns(responses, options.columns);
  auto rows = std::make_shared<Spool>(columns.size());
  Sweep(network, options, model, circuit).run(*rows);
  result.table = Table(std::move(columns), std::move(rows));
  return result;
}

}  // namespace galvo::analysis
