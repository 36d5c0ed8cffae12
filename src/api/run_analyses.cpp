#include "api/run_analyses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "galvo/galvo.hpp"
#include "studies/own_measures.hpp"

namespace galvo {
namespace {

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
      case RequestKind::Other: return;
    }
  }

 private:
  /// Keeps what an analysis has to say.
  template <class Result>
  Result heard(Result each) {
    result_.diagnostics.insert(result_.diagnostics.end(), each.diagnostics.begin(),
                               each.diagnostics.end());
    if constexpr (requires { each.sure; }) result_.sure = result_.sure && each.sure;
    return each;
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

  /// With frequencies, each is a row, of the real and imaginary parts. Without, there is one row.
  void sensitivities() {
    const std::vector<double>& band = request_.frequencies;
    SensitivityOptions options{.measuring = {.progress = progress_}, .of = request_.of};
    std::vector<std::string> outputs;
    for (const std::string& probe : model_.probes()) {
      if (band.empty()) outputs.push_back(probe);
      if (!band.empty()) outputs.insert(outputs.end(), {"re(" + probe + ")", "im(" + probe + ")"});
    }
    const std::size_t rows = std::max<std::size_t>(band.size(), 1);
    for (std::size_t row = 0; row < rows; ++row) {
      for (const std::string& output : outputs)
        options.measuring.measures.emplace_back(
            "",
            band.empty() ? "steady(" + output + ")" : fmt::format("at({}, {})", output, band[row]));
    }
    auto measures = heard(sensitivity(model_, options)).measures;
    std::vector<Column> columns;
    std::vector<double> cells;
    for (std::size_t k = 0; k < measures.size(); ++k) {
      if (!band.empty() && k == 0) columns.push_back({"f", "Hz"});
      if (!band.empty() && k % outputs.size() == 0) cells.push_back(band[k / outputs.size()]);
      std::ranges::sort(measures[k].influences, {},
                        [](const Influence& each) { return each.name.name; });
      for (const Influence& each : measures[k].influences) {
        if (chooses_analysis(each.name.name)) continue;
        if (k < outputs.size())
          columns.push_back({fmt::format("d({})/d({})", outputs[k], each.name.name)});
        cells.push_back(each.derivative);
      }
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
