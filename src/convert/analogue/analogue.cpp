#include "convert/analogue/analogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "convert/analogue/dual.hpp"
#include "convert/analogue/rescale.hpp"
#include "convert/line_laws.hpp"
#include "convert/tags.hpp"
#include "galvo/quantity.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/functions.hpp"

namespace galvo::conversion {
namespace {

using namespace symbolic;

/// Those that need no converting to be what is asked for.
Domains domains_of(Target target) {
  if (target == Target::Electrical) return electrical;
  // Heat has a counterpart only in a circuit of resistors and capacitors.
  const Domains heat = any_domain ^ power_domains;
  if (target == Target::Dual) return any_domain ^ dual_domains;
  return (target == Target::Fluid ? fluid : mechanical) | heat;
}

bool scales_time(const ConvertOptions& options) {
  return options.frequency_scale || options.fix.size() > (options.impedance_scale ? 0U : 1U);
}

/// What becomes of an island: its new across variable is `gain` times the old one, or times the old
/// through variable, and power stays the same.
struct Fate {
  Sym gain;
  bool exchange = false;
  Domain domain{};
};

class Converter {
 public:
  Converter(GeneralisedNetwork& generalised, const ConvertOptions& options)
      : generalised_(generalised),
        options_(options),
        algebra_(generalised.algebra),
        islands_(islands_of(generalised, generalised.places())),
        fates_(islands_.size()) {}

  std::vector<Scale> run() {
    if (options_.reflect) {
      plan_reflection();
    } else {
      plan_analogy();
    }
    change_variables();
    if (scales_time(options_)) {
      speed_ = add_scale("frequency_scale", "", "its frequencies over the original's");
      stretch_time(generalised_, pow(speed_, -1));
    }
    tidy_signs();
    if (!absorbed_.empty()) absorb();
    if (options_.to == Target::Dual || has_position(target())) find_masses();
    straighten_lines(generalised_);
    turn_valves();
    set_scales();
    return scales_;
  }

 private:
  [[nodiscard]] Domain target() const {
    if (options_.to == Target::Mechanical) return domain_of_motion(options_.rotational);
    return first_of(domains_of(options_.to) & power_domains);
  }
  [[nodiscard]] Domain domain_of(std::size_t island) const {
    return generalised_.at(islands_[island][0]).domain;
  }
  [[nodiscard]] bool converts(Domain domain) const {
    return (only(domain) & domains_of(options_.to)) == 0;
  }
  [[nodiscard]] std::size_t island_of(Place place) const {
    return static_cast<std::size_t>(
        std::ranges::find_if(
            islands_, [&](const Places& each) { return std::ranges::binary_search(each, place); }) -
        islands_.begin());
  }

  Sym add_scale(const std::string& name, std::string unit, std::string meaning) {
    const Sym symbol = generalised_.symbol_table.add(
        {.name = {name}, .rank = 30, .value = 1, .unit = std::move(unit)});
    scales_.push_back({symbol, std::move(meaning)});
    return symbol;
  }

  /// By the analogy that was asked for, with one scale for each domain.
  Fate usual_fate(Domain from) {
    const Domain to = options_.to == Target::Dual || !converts(from) ? from : target();
    // The impedance analogy keeps efforts as efforts, and the mobility analogy makes them flows.
    const bool crossed = effort_is_across(to) != effort_is_across(from);
    const bool exchange =
        converts(from) && traits(from).has_power &&
        (options_.to == Target::Dual || crossed == (options_.analogy == Analogy::Impedance));
    Sym& gain = gains_[from];
    if (!gain) {
      const Quantity after = quantity(to, Variable::Across);
      const Quantity before = quantity(from, exchange ? Variable::Through : Variable::Across);
      const std::string unit = before.unit.find_first_of("*/") == std::string::npos
                                   ? fmt::format("{}/{}", after.unit, before.unit)
                                   : fmt::format("{}/({})", after.unit, before.unit);
      gain = add_scale(
          gains_.size() == 1 ? "scale" : fmt::format("scale{}", gains_.size()),
          after.unit == before.unit ? "" : unit,
          fmt::format("its {} over the original's {}; its {} is the original's {} over this",
                      after.name, before.name, quantity(to, Variable::Through).name,
                      quantity(from, exchange ? Variable::Across : Variable::Through).name));
      rises_[gain] = effort_is_across(to);
    }
    return {gain, exchange, to};
  }

  [[nodiscard]] bool scales_impedance() const {
    return options_.impedance_scale || !options_.fix.empty();
  }

  void plan_analogy() {
    bool any = false;
    for (std::size_t k = 0; k < islands_.size(); ++k) any = any || converts(domain_of(k));
    for (std::size_t k = 0; k < islands_.size(); ++k) {
      if (converts(domain_of(k)) || (!any && scales_impedance() && traits(domain_of(k)).has_power))
        fates_[k] = usual_fate(domain_of(k));
    }
  }

  /// From the first source outward, each island takes the scale that makes its coupling's ratio
  /// one.
  void plan_reflection() {
    std::vector<std::size_t> roots(islands_.size());
    for (std::size_t k = 0; k < roots.size(); ++k) roots[k] = k;
    std::ranges::stable_sort(roots, {}, [&](std::size_t k) {
      const auto driven = [&](Place place) {
        return generalised_.elements[place.element].is_source();
      };
      return std::pair{converts(domain_of(k)), std::ranges::none_of(islands_[k], driven)};
    });
    std::vector<bool> reached(islands_.size());
    for (const std::size_t root : roots) {
      if (reached[root]) continue;
      reached[root] = true;
      if (converts(domain_of(root)) || (scales_impedance() && traits(domain_of(root)).has_power))
        fates_[root] = usual_fate(domain_of(root));
      std::vector<std::size_t> open = {root};
      for (std::size_t next = 0; next < open.size(); ++next) {
        for (const Place near : islands_[open[next]]) {
          const Place far{near.element, 1 - near.port};
          if (generalised_.elements[near.element].law == Law::Line && !reached[island_of(far)]) {
            reached[open.emplace_back(island_of(far))] = true;
            fates_[open.back()] = fates_[open[next]];
          }
          if (!can_absorb(generalised_.elements[near.element]) || reached[island_of(far)]) continue;
          reached[open.emplace_back(island_of(far))] = true;
          fates_[open.back()] = fate_beyond(
              near, fates_[open[next]].value_or(Fate{algebra_.one, false, domain_of(open[next])}));
          absorbed_.push_back(generalised_.at(far).across);
        }
      }
    }
  }

  static bool can_absorb(const Element& element) {
    return (element.law == Law::Transformer || element.law == Law::Gyrator) &&
           !element.value.has(changing) && !vanishes(element.value);
  }

  [[nodiscard]] Fate fate_beyond(Place near, const Fate& here) const {
    const Element& element = generalised_.elements[near.element];
    const bool gyrator = element.law == Law::Gyrator;
    // The near variable that becomes across, over the far one that it follows.
    const bool inverse = gyrator ? here.exchange : here.exchange == (near.port == 0);
    return {here.gain * pow(element.value, inverse ? -1 : 1), here.exchange != gyrator,
            here.domain};
  }

  /// Heat is no part of the model's energies, but its circuit will be.
  void keep_totals_free_of_heat() {
    const auto read = generalised_.signals_read();
    std::array<Sym, 3> extra = {algebra_.zero, algebra_.zero, algebra_.zero};
    for (const Element& element : generalised_.elements) {
      if (element.ports.empty()) continue;
      const Terminals& ends = element.ports[0];
      if (traits(ends.domain).has_power || !converts(ends.domain)) continue;
      if (element.is_store()) extra[0] += element.energy;
      if (element.law == Law::Loss) extra[1] += ends.across * ends.through;
      if (element.is_source()) extra[2] -= ends.across * ends.through;
    }
    Values totals;
    for (std::size_t k = 0; k < extra.size(); ++k) {
      const Sym total = generalised_.totals.at(k);
      if (!read.contains(total) || extra.at(k).is(0)) continue;
      totals[total] = total - (k == 0 ? extra[0] : integral(extra.at(k)));
    }
    generalised_.restate(totals);
  }

  void change_variables() {
    keep_totals_free_of_heat();
    std::vector<std::array<const Fate*, 2>> by_place;
    for (std::size_t k = 0; k < islands_.size(); ++k) {
      const auto& fate = fates_[k];
      if (!fate) continue;
      const Places all = fate->exchange ? make_planar(generalised_, islands_[k]) : islands_[k];
      if (fate->exchange) rewire_as_dual(generalised_, all);
      by_place.resize(generalised_.elements.size());
      for (const Place place : all) by_place[place.element].at(place.port) = &*fate;
    }
    by_place.resize(generalised_.elements.size());
    rescale(generalised_, [&](Place place) -> std::optional<Rescaling> {
      const Fate* const fate = by_place[place.element].at(place.port);
      if (fate == nullptr) return std::nullopt;
      const auto& [gain, exchange, domain] = *fate;
      return Rescaling{exchange ? pow(gain, -1) : gain, exchange ? gain : pow(gain, -1), exchange,
                       domain};
    });
  }

  /// A coupling that came out with a minus sign is turned round.
  void tidy_signs() {
    Places turned;
    for (std::size_t k = 0; k < generalised_.elements.size(); ++k) {
      const Element& element = generalised_.elements[k];
      if (!element.original && (element.law == Law::Transformer || element.law == Law::Gyrator) &&
          element.value.negative())
        turned.push_back({k, 1});
    }
    reverse(generalised_, turned);
  }

  /// A valve can be written only to conduct from its first node to its second, and an op-amp only
  /// with its plus input first.
  void turn_valves() {
    Places turned;
    for (std::size_t k = 0; k < generalised_.elements.size(); ++k) {
      const Element& element = generalised_.elements[k];
      if ((element.law == Law::Valve || element.law == Law::Amplifier) && element.value.negative())
        turned.push_back({k, 0});
    }
    reverse(generalised_, turned);
  }

  void absorb() {
    Places far;
    for (const Place place : generalised_.places()) {
      if (std::ranges::count(absorbed_, generalised_.at(place).across) > 0) far.push_back(place);
    }
    std::ranges::sort(far, std::greater(), [&](Place place) {
      return std::ranges::find(absorbed_, generalised_.at(place).across);
    });
    join_through(generalised_, far);
    for (const Element& element : generalised_.elements) {
      if (element.ports.size() == 2 && element.role.empty() && element.law < Law::Line) {
        generalised_.note(element.part,
                          generalised_.network.describe(element.part) + " cannot be absorbed",
                          "its ratio varies, or another path joins its two sides");
      }
    }
  }

  void find_masses() {
    Places moving;
    for (const Places& island : islands_of(generalised_, generalised_.places())) {
      if (has_position(generalised_.at(island[0]).domain) &&
          std::ranges::none_of(island, [&](Place place) {
            return generalised_.elements[place.element].original.has_value();
          }))
        moving.insert(moving.end(), island.begin(), island.end());
    }
    choose_frames(generalised_, moving);
    std::vector<std::string> inerters;
    PartId first = absent;
    for (const Place place : moving) {
      const Element& element = generalised_.elements[place.element];
      if (element.law != Law::AcrossStore || generalised_.at(place).b == ground) continue;
      inerters.push_back(quote(element.name));
      first = std::min(first, element.part);
    }
    if (inerters.empty()) return;
    generalised_.note(
        first,
        join_words(inerters) +
            (inerters.size() == 1 ? " becomes an inerter, since neither of its ends is on the frame"
                                  : " become inerters, since they have no end on the frame"),
        "the other analogy may need none");
  }

  /// A value is a power of each scale, so its logarithm is linear in theirs.
  struct Dependence {
    double impedance;
    double frequency;
    double wanted;
  };

  void assign(double impedance, double frequency) {
    for (const auto& [gain, rises] : rises_)
      gain.symbol().value = std::pow(impedance, rises ? 0.5 : -0.5);
    if (speed_) speed_.symbol().value = frequency;
  }

  Dependence dependence(const Assignment& fix) {
    const auto element = std::ranges::find(generalised_.elements, fix.name, &Element::name);
    const auto written =
        element == generalised_.elements.end() ? std::nullopt : netlist_value(*element);
    if (!written || element->is_source() || written->formula.has(changing)) {
      throw InputError(
          "--fix needs a part with a constant value, and " + quote(fix.name) + " is none",
          "name a linear resistor, capacitor, inductor, mass, spring or damper");
    }
    const double wanted = parse_quantity(fix.value, unit_name(written->dimension), "--fix");
    const auto at = [&](double impedance, double frequency) {
      assign(impedance, frequency);
      return evaluate(written->formula);
    };
    const double base = at(1, 1);
    if (!(wanted / base > 0) || !std::isfinite(wanted / base))
      throw InputError("no scale gives " + quote(fix.name) + " that value",
                       "give it a value, and ask for one of the same sign");
    return {std::round(2 * std::log2(at(2, 1) / base)) / 2, std::round(std::log2(at(1, 2) / base)),
            std::log(wanted / base)};
  }

  void set_scales() {
    std::vector<Dependence> rows;
    if (options_.impedance_scale) rows.push_back({1, 0, std::log(*options_.impedance_scale)});
    if (options_.frequency_scale || !speed_)
      rows.push_back({0, 1, std::log(options_.frequency_scale.value_or(1))});
    for (const Assignment& fix : options_.fix) rows.push_back(dependence(fix));
    if (rows.size() < 2) rows.push_back({1, 0, 0});
    const double determinant =
        rows[0].impedance * rows[1].frequency - rows[0].frequency * rows[1].impedance;
    if (rows.size() > 2 || determinant == 0) {
      throw InputError("these values do not decide the two scales, of impedance and of frequency",
                       "fix one part that is converted; to set the frequency as well, add "
                       "--frequency-scale, or fix a part of another kind");
    }
    const double impedance = std::exp(
        (rows[0].wanted * rows[1].frequency - rows[0].frequency * rows[1].wanted) / determinant);
    const double frequency = std::exp(
        (rows[0].impedance * rows[1].wanted - rows[0].wanted * rows[1].impedance) / determinant);
    assign(options_.impedance_scale.value_or(impedance),
           options_.frequency_scale.value_or(frequency));
  }

  GeneralisedNetwork& generalised_;
  const ConvertOptions& options_;
  Algebra& algebra_;
  std::vector<Places> islands_;
  std::vector<std::optional<Fate>> fates_;
  std::map<Domain, Sym> gains_;
  std::map<Sym, bool, Before> rises_;  // whether impedances rise with each gain
  Sym speed_;
  std::vector<Sym> absorbed_;  // the across variables of the far ports, from the source outward
  std::vector<Scale> scales_;
};

}  // namespace

Domains untouched_domains(const ConvertOptions& options) {
  if (scales_time(options) || options.to > Target::Dual) return 0;
  return domains_of(options.to);
}

std::vector<Scale> make_analogue(GeneralisedNetwork& generalised, const ConvertOptions& options) {
  return Converter(generalised, options).run();
}

}  // namespace galvo::conversion
