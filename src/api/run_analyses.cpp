#include "api/run_analyses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <utility>

#include "galvo/galvo.hpp"
#include "studies/own_measures.hpp"

namespace galvo {
namespace {

/// Along a run, each row is a measure of its own.
constexpr std::size_t most_sensitivity_rows = 201;

class Runner {
 public:
  Runner(const Model& model, const Request& request, const ProgressCallback& progress,
         RunResult& result)
      : model_(model),
        network_(model.network()),
        request_(request),
        progress_(progress),
        result_(result) {}

  void run() {
    switch (request_.kind) {
      case RequestKind::Steady: return add("op", steady(model_, {progress_}));
      case RequestKind::Sweep: return add("dc", sweep(model_, steady_sweep()));
      case RequestKind::Transient: return add("tran", simulate(model_, {.progress = progress_}));
      case RequestKind::Ac:
        return add("ac", ac(model_, {.input = request_.input, .progress = progress_}));
      case RequestKind::Noise: return noise_densities();
      case RequestKind::Gain: return gain();
      case RequestKind::Poles: return poles_and_zeros();
      case RequestKind::Sensitivity: return sensitivities();
      case RequestKind::Fourier: return fourier();
      case RequestKind::Spectrum: return run_transform(model_, request_, progress_, result_);
      case RequestKind::Balance: return run_balance(model_, request_, progress_, result_);
      case RequestKind::Scattering: return run_scattering(model_, request_, progress_, result_);
      case RequestKind::Other: return;
    }
  }

 private:
  /// Keeps what an analysis has to say.
  template <class Result>
  Result heard(Result each) {
    return heard_in(result_, std::move(each));
  }

  template <class Result>
  void add(const char* name, Result each) {
    result_.tables.push_back({name, heard(std::move(each)).table});
  }

  [[nodiscard]] SweepOptions steady_sweep() const {
    SweepOptions options{.measuring = {.progress = progress_}};
    for (const std::string& probe : model_.probes())
      options.measuring.measures.emplace_back(probe, "steady(" + probe + ")");
    return options;
  }

  /// The first response at 0 Hz.
  double at_rest(AcOptions options) {
    options.frequencies = {0};
    options.columns = {AcColumn::Real};
    options.progress = progress_;
    const Table table = heard(ac(model_, options)).table;
    return table[table.columns()[1].name].front();
  }

  /// A voltage source may see an open circuit, so its conductance is found first.
  double resistance_at(const std::string& source) {
    const auto part = network_.part_names.find(source);
    if (!part || !network_.type(*part).is(Behaviour::AcrossSource))
      return at_rest({.impedance = source});
    const Model loaded = model_.with({.probes = {{"current", fmt::format("i({})", source)}}});
    const double conductance =
        -Runner(loaded, request_, progress_, result_).at_rest({.input = source});
    return conductance == 0 ? HUGE_VAL : 1 / conductance;
  }

  void gain() {
    std::vector<Column> columns = {{"gain"}, {"input_resistance", "Ohm"}};
    std::vector<double> row = {at_rest({.input = request_.input}), resistance_at(request_.input)};
    if (!request_.load.empty()) {
      columns.push_back({"output_resistance", "Ohm"});
      row.push_back(resistance_at(request_.load));
    }
    result_.tables.push_back({"tf", table_of(std::move(columns), row)});
  }

  void add_roots(const char* name, const std::vector<std::complex<double>>& roots) {
    std::vector<double> cells;
    for (const auto root : roots) cells.insert(cells.end(), {root.real(), root.imag()});
    result_.tables.push_back({name, table_of({{"re", "rad/s"}, {"im", "rad/s"}}, cells)});
  }

  /// With a second output, the response is the ratio of the two, so the zeros of that are its
  /// poles.
  void poles_and_zeros() {
    const ModeResult found = heard(modes(model_, {request_.input, progress_}));
    if (request_.poles)
      add_roots("poles", request_.outputs.size() == 2 ? found.zeros.back().zeros : found.poles);
    if (request_.zeros) add_roots("zeros", found.zeros.front().zeros);
  }

  void noise_densities() {
    const auto& band =
        request_.frequencies.empty() ? network_.ac.frequencies : request_.frequencies;
    add("noise",
        noise(model_, {.frequencies = band, .input = request_.input, .progress = progress_}));
    if (band.size() < 2) return;
    const auto [from, to] = std::ranges::minmax(band);
    std::vector<Column> columns;
    std::vector<double> row;
    for (const auto& input : {std::optional<std::string>(), std::optional(request_.input)}) {
      for (const ProbeNoise& probe :
           heard(noise_budget(model_,
                              {.from = from, .to = to, .input = input, .progress = progress_}))
               .probes) {
        columns.push_back({input ? "input_noise(" + probe.column.name + ")" : probe.column.name,
                           probe.column.unit});
        row.push_back(probe.rms);
      }
    }
    result_.tables.push_back({"noise-total", table_of(std::move(columns), row)});
  }

  [[nodiscard]] bool chooses_analysis(std::string_view parameter) const {
    return std::ranges::any_of(requests_of(network_).analyses, [&](const Request& each) {
      const auto& [name, value] = each.setting;
      return name == parameter;
    });
  }

  /// Appends a row of derivatives for each place, or one of the steady state if there are none.
  void add_derivatives(const Model& model, const std::vector<std::string>& outputs,
                       const std::vector<double>& places, std::vector<Column>& columns,
                       std::vector<double>& cells) {
    const bool first_row = cells.size() <= columns.size();
    SensitivityOptions options{.measuring = {.progress = progress_}, .of = request_.of};
    for (std::size_t row = 0; row < std::max<std::size_t>(places.size(), 1); ++row) {
      for (const std::string& output : outputs)
        options.measuring.measures.emplace_back(
            "", places.empty() ? "steady(" + output + ")"
                               : fmt::format("at({}, {})", output, places[row]));
    }
    auto measures = heard(sensitivity(model, options)).measures;
    for (std::size_t k = 0; k < measures.size(); ++k) {
      if (!places.empty() && k % outputs.size() == 0) cells.push_back(places[k / outputs.size()]);
      std::ranges::sort(measures[k].influences, {},
                        [](const Influence& each) { return each.name.name; });
      for (const Influence& each : measures[k].influences) {
        if (chooses_analysis(each.name.name)) continue;
        if (first_row && k < outputs.size())
          columns.push_back({fmt::format("d({})/d({})", outputs[k], each.name.name)});
        cells.push_back(each.derivative);
      }
    }
  }

  void add_derivatives_along_sweep(std::vector<Column>& columns, std::vector<double>& cells) {
    std::size_t points = 1;
    for (const Variation& axis : network_.variations) {
      columns.push_back({axis.name});
      points *= axis.values.size();
    }
    for (std::size_t point = 0; point < points; ++point) {
      LoadOptions place;
      std::size_t stride = points;
      for (const Variation& axis : network_.variations) {
        stride /= axis.values.size();
        place.set.emplace_back(
            axis.name, cells.emplace_back(axis.values[point / stride % axis.values.size()]));
      }
      add_derivatives(model_.with(place), model_.probes(), {}, columns, cells);
    }
  }

  void sensitivities() {
    std::vector<Column> columns;
    std::vector<double> cells;
    std::vector<std::string> outputs = model_.probes();
    if (request_.along == RequestKind::Sweep) {
      add_derivatives_along_sweep(columns, cells);
    } else if (request_.along == RequestKind::Transient) {
      const auto& run = network_.transient;
      columns.push_back({"t", "s"});
      add_derivatives(
          model_, outputs,
          linear_range(run.from, run.stop.value_or(0), std::min(run.points, most_sensitivity_rows)),
          columns, cells);
    } else if (request_.frequencies.empty()) {
      add_derivatives(model_, outputs, {}, columns, cells);
    } else {
      columns.push_back({"f", "Hz"});
      for (const std::string& probe : std::exchange(outputs, {}))
        outputs.insert(outputs.end(), {"re(" + probe + ")", "im(" + probe + ")"});
      add_derivatives(model_, outputs, request_.frequencies, columns, cells);
    }
    result_.tables.push_back({"sens", table_of(std::move(columns), cells)});
  }

  /// Each coefficient is the mean of the output times a sine or a cosine, over the last periods.
  void fourier() {
    const double fundamental = request_.frequencies.front();
    const double stop = network_.transient.stop.value_or(0);
    const double periods = request_.periods > 0 ? static_cast<double>(request_.periods)
                                                : std::floor(stop * fundamental + 1e-9);
    if (periods < 1 || periods / fundamental > stop * (1 + 1e-9)) {
      throw InputError({network_.sources.diagnostic(
          Severity::Error, request_.where,
          "the run is shorter than the periods that are to be analysed",
          "give it a later stop time")});
    }
    const double from = std::max(0.0, stop - periods / fundamental);
    MeasureOptions options{.progress = progress_};
    for (const Assignment& output : request_.outputs) {
      for (long long n = 0; n <= request_.harmonics; ++n) {
        const double rate = 2 * std::numbers::pi * fundamental * static_cast<double>(n);
        for (const char* wave : {"sin", "cos"}) {
          options.measures.emplace_back(std::to_string(options.measures.size()),
                                        fmt::format("mean(({}) * {}({} * (t / (1 s) - {})), {}:)",
                                                    output.value, wave, rate, from, from));
        }
      }
    }
    if (options.measures.empty())
      throw InputError("a Fourier analysis needs its outputs", "list them in 'outputs'");
    heard(measure(model_, options)).table.for_each_row([&](std::span<const double> means) {
      add_spectra(means);
    });
  }

  /// The phases are of sines that start with the periods. `means` has both for each harmonic.
  void add_spectra(std::span<const double> means) {
    const auto count = static_cast<std::size_t>(request_.harmonics) + 1;
    const auto coefficient = [&](std::size_t output, std::size_t n) {
      return 2.0 *
             std::complex(means[2 * (output * count + n)], means[2 * (output * count + n) + 1]);
    };
    std::vector<Column> columns = {{"harmonic"}, {"f", "Hz"}};
    std::vector<Column> distortions;
    std::vector<double> shares;
    for (std::size_t k = 0; k < request_.outputs.size(); ++k) {
      const Column& probe = network_.probes[k].column;
      columns.insert(columns.end(), {{"mag(" + probe.name + ")", probe.unit},
                                     {"phase(" + probe.name + ")", "deg"}});
      double squares = 0;
      for (std::size_t n = 2; n < count; ++n) squares += std::norm(coefficient(k, n));
      distortions.push_back({"thd(" + probe.name + ")", "%"});
      shares.push_back(100 * std::sqrt(squares) / std::abs(coefficient(k, 1)));
    }
    std::vector<double> cells;
    for (std::size_t n = 0; n < count; ++n) {
      cells.insert(cells.end(),
                   {static_cast<double>(n), static_cast<double>(n) * request_.frequencies.front()});
      for (std::size_t k = 0; k < request_.outputs.size(); ++k) {
        cells.push_back(n == 0 ? coefficient(k, 0).imag() / 2 : std::abs(coefficient(k, n)));
        cells.push_back(n == 0 ? 0 : std::arg(coefficient(k, n)) * 180 / std::numbers::pi);
      }
    }
    result_.tables.push_back({"four", table_of(std::move(columns), cells)});
    result_.tables.push_back({"thd", table_of(std::move(distortions), shares)});
  }

  const Model& model_;
  const Network& network_;
  const Request& request_;
  const ProgressCallback& progress_;
  RunResult& result_;
};

}  // namespace

void run_request(const Model& model, const Request& request, const ProgressCallback& progress,
                 RunResult& result) {
  Runner(model, request, progress, result).run();
}

}  // namespace galvo
