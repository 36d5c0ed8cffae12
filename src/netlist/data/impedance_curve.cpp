#include "netlist/data/impedance_curve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "base/text.hpp"
#include "netlist/data/analyser.hpp"
#include "netlist/data/impedance_title.hpp"
#include "netlist/data/touchstone.hpp"
#include "netlist/data/untitled_curve.hpp"

namespace galvo {
namespace {

/// What `ac` calls its columns, which must not be read as names with units.
const std::vector<std::string> ac_titles = {"re(Z)", "im(Z)", "mag(Z)", "db(Z)", "phase(Z)"};
constexpr double radians_per_degree = std::numbers::pi / 180;

class CurveReader {
 public:
  using Role = ImpedanceTitle::Role;
  using enum ImpedanceTitle::Role;

  CurveReader(DataFile file, Report& report) : file_(std::move(file)), report_(report) {
    for (const DataColumn& column : file_.columns) titles_.push_back(read_impedance_title(column));
  }

  /// `polar` is whether columns with no titles are sure to be a magnitude and degrees.
  ImpedanceCurve read(std::span<const Assignment> named, bool polar) {
    for (const auto& [part, word] : named) name_column(part, word);
    drop_copies();
    const bool untitled = std::ranges::all_of(file_.columns, [](const DataColumn& column) {
      return column.title.empty() && !column.dimension;
    });
    if (untitled && named.empty() && !polar && titles_.size() == 3) place_untitled();
    imply_roles(untitled);
    if (count(Frequency) == 0) require_kind(file_, 0, si::hertz, "the frequency");
    const bool cartesian = count(Real) == 1 && count(Imaginary) == 1;
    const bool sized = count(Magnitude) == 1 && (count(Phase) == 1 || titles_.size() == 2);
    if (count(Frequency) != 1 || (!cartesian && !sized)) {
      throw ParseError{
          file_.rows.front(),
          "the columns " + list_columns(file_) +
              " are not one frequency with the real and imaginary parts of an impedance, or "
              "with its magnitude and phase",
          "title them f, re and im, or f, mag and phase, or say which is which, as in "
          "--column re=2 --column im=3"};
    }
    ImpedanceCurve curve{file_.columns[place(Frequency)].checked_values()};
    for (double& frequency : curve.frequencies)
      frequency /= titles_[place(Frequency)].radians ? 2 * std::numbers::pi : 1;
    if (cartesian && named.empty() && count(Phase) == 1) check_sign();
    curve.series = cartesian ? std::vector{values(Real), values(Imaginary)} : from_magnitude();
    drop_idle_rows(curve);
    return curve;
  }

 private:
  [[nodiscard]] std::ptrdiff_t count(Role role) const {
    return std::ranges::count(titles_, role, &ImpedanceTitle::role);
  }
  [[nodiscard]] std::size_t place(Role role) const {
    return static_cast<std::size_t>(std::ranges::find(titles_, role, &ImpedanceTitle::role) -
                                    titles_.begin());
  }
  [[nodiscard]] std::vector<double> values(Role role) const {
    std::vector<double> result = file_.columns[place(role)].checked_values();
    for (double& value : result) value *= titles_[place(role)].negated ? -1 : 1;
    return result;
  }
  [[nodiscard]] double phase_unit() const {
    const std::size_t k = place(Phase);
    return file_.columns[k].dimension || titles_[k].radians ? 1 : radians_per_degree;
  }

  void name_column(const std::string& part, const std::string& word) {
    const std::size_t column = require_column(file_, word);
    const ImpedanceTitle given = read_impedance_title({.title = std::string(trim(part))});
    if (given.role >= Unknown) {
      throw ParseError{{},
                       quote(part) + " is no part of an impedance curve",
                       "name a column as f, re, im, minus_im, mag or phase"};
    }
    const bool polar = given.role == Magnitude || given.role == Phase;
    for (ImpedanceTitle& title : titles_) {
      if (title.role == given.role || (polar && (title.role == Real || title.role == Imaginary)))
        title.role = Other;
    }
    ImpedanceTitle& own = titles_[column];
    own = {given.role, given.negated || own.negated, given.radians || own.radians,
           given.decibels || own.decibels};
  }

  /// An analyser may write the same column once for each of its traces.
  void drop_copies() {
    for (std::size_t k = 0; k < titles_.size(); ++k) {
      const std::size_t first = place(titles_[k].role);
      if (titles_[k].role < Unknown && first < k &&
          file_.columns[first].values == file_.columns[k].values)
        titles_[k].role = Other;
    }
  }

  void place_untitled() {
    const auto found = read_untitled_curve(file_);
    if (!found) return;
    titles_[1] = found->second;
    titles_[2] = found->third;
    report_.note(file_.rows.front(),
                 fmt::format("these columns have no titles, and are read as Hz, {}: no impedance "
                             "could have them as ohms and degrees",
                             found->meaning),
                 "title them, or name them with --column, to be sure");
  }

  /// Hz, ohms and degrees may go without titles, and one of a magnitude and a phase implies the
  /// other.
  void imply_roles(bool untitled) {
    if (count(Frequency) == 0 && titles_[0].role == Unknown) titles_[0].role = Frequency;
    untitled =
        untitled || std::ranges::all_of(file_.columns, &std::string::empty, &DataColumn::title);
    const bool polar = untitled || titles_.size() == 2 || count(Magnitude) + count(Phase) > 0;
    if (!polar || titles_.size() > 3 || count(Real) + count(Imaginary) > 0) return;
    for (ImpedanceTitle& title : titles_) {
      if (title.role == Unknown) title.role = count(Magnitude) > 0 ? Phase : Magnitude;
    }
  }

  /// Some programs negate the imaginary part, or the phase, and do not say so in its title.
  void check_sign() const {
    const DataColumn& phase = file_.columns[place(Phase)];
    const double unit = phase_unit() * (titles_[place(Phase)].negated ? -1 : 1);
    const std::vector<double> imaginary = values(Imaginary);
    std::size_t against = 0;
    for (std::size_t row = 0; row < imaginary.size(); ++row)
      against += imaginary[row] * std::sin(unit * phase.values[row]) < 0 ? 1U : 0U;
    if (2 * against <= imaginary.size()) return;
    const std::size_t k = place(Imaginary);
    throw ParseError{
        file_.rows.front(),
        fmt::format("columns {} and {} disagree on the sign of the reactance", label(file_, k),
                    label(file_, place(Phase))),
        fmt::format("a capacitor's is negative: pass --column im={0} if that column's title is "
                    "right, or --column minus_im={0} if it is negated",
                    file_.columns[k].number)};
  }

  [[nodiscard]] std::vector<std::vector<double>> from_magnitude() const {
    std::vector<double> sizes = values(Magnitude);
    if (titles_[place(Magnitude)].decibels) {
      for (double& size : sizes) size = std::pow(10, size / 20);
    }
    if (count(Phase) != 1) return {sizes};
    std::vector<std::vector<double>> parts = {sizes, values(Phase)};
    for (std::size_t row = 0; row < sizes.size(); ++row) {
      const double angle = parts[1][row] * phase_unit();
      if (sizes[row] < 0 || std::abs(angle) > 2.01 * std::numbers::pi) {
        throw ParseError{file_.rows[row], "this row is not a frequency, a magnitude and a phase",
                         "for real and imaginary parts, title the columns f, re(Z) and im(Z)"};
      }
      parts[0][row] = sizes[row] * std::cos(angle);
      parts[1][row] = sizes[row] * std::sin(angle);
    }
    return parts;
  }

  /// A potentiostat fills the rows between its sweeps with zeros.
  void drop_idle_rows(ImpedanceCurve& curve) const {
    ImpedanceCurve kept{{}, std::vector<std::vector<double>>(curve.series.size())};
    for (std::size_t row = 0; row < curve.frequencies.size(); ++row) {
      if (curve.frequencies[row] == 0 && curve.series.front()[row] == 0 &&
          curve.series.back()[row] == 0)
        continue;
      kept.frequencies.push_back(curve.frequencies[row]);
      for (std::size_t k = 0; k < curve.series.size(); ++k)
        kept.series[k].push_back(curve.series[k][row]);
    }
    const std::size_t idle = curve.frequencies.size() - kept.frequencies.size();
    if (idle == 0 || kept.frequencies.empty()) return;
    report_.note({}, fmt::format("{} rows with no frequency and no impedance are left out", idle));
    curve = std::move(kept);
  }

  DataFile file_;
  Report& report_;
  std::vector<ImpedanceTitle> titles_;
};

}  // namespace

ImpedanceCurve read_impedance_curve(Excerpt text, std::string_view extension,
                                    std::span<const Assignment> columns, Report& report) {
  if (is_touchstone(text.text, extension)) {
    if (columns.size() > 1 || (columns.size() == 1 && trim(columns[0].name) != "Z")) {
      throw ParseError{{text.start, 1},
                       "a Touchstone file says what its columns are",
                       "leave out --column; for two ports, pass only --column Z=series or Z=shunt"};
    }
    return read_touchstone(text, extension, columns.empty() ? "" : trim(columns[0].value));
  }
  const auto block = find_impedance_table(text, !columns.empty(), report);
  return CurveReader(
             block ? read_block(*block, report, ac_titles) : read_data(text, report, ac_titles),
             report)
      .read(columns, extension == ".zma");
}

}  // namespace galvo
