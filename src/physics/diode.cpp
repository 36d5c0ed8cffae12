// The ideal diode, and the junction diode of SPICE without its series resistance.

#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"
#include "physics/semiconductor.hpp"

namespace galvo::components {
namespace {

// What SPICE takes for those of its parameters that an exported card must spell out.
constexpr double usual_is = 1e-14;
constexpr double usual_n = 1;
constexpr double usual_nr = 2;
constexpr double usual_ibv = 1e-3;

class Junction {
 public:
  explicit Junction(const Symbols& s)
      : s_(s),
        v_(s.voltage().pool().symbol(Kind::Dummy)),
        thermal_(s.named("V_T", "V", s.number(thermal_voltage))),
        saturation_(s.value_or("is", usual_is, "I_", "A")),
        emission_(s.value_or("n", usual_n)),
        potential_(s.value_or("vj", 1)),
        grading_(s.value_or("m", 0.5)) {}

  [[nodiscard]] Energies energies() const {
    // Without the leak, nothing would fix the voltage between two diodes that both block.
    const Expr leak = s_.value_or("leak", 1e-12);
    const Expr carried = forward() - breakdown();
    Energies result;
    Expr current = carried;
    if (s_.exact() || s_.has("leak")) {
      current += s_.named("G_leak", "S", leak) * v_;
    } else {
      result.remark = "a run adds a leak of 1e-12 S across the junction";
    }
    result.dissipation = apply(Op::Area, current, s_.voltage());
    if (s_.has("cjo") || s_.has("tt"))
      result.kinetic = apply(Op::Area, depletion() + s_["tt"] * carried, s_.voltage());
    return result;
  }

  /// Carriers cross the barrier both ways, and each stream has its shot noise. The two add up to
  /// I coth(v / 2Vt), which gives 2qI under bias, and Johnson's noise with none.
  [[nodiscard]] std::vector<NoiseSource> noise() const {
    constexpr double unbiased = 1e-4;  // of 2Vt: below it, I coth is 0/0 and its limit stands in
    const Expr carried = forward() - breakdown();
    const Expr bias = v_ / (2 * thermal_);
    const Expr crossing =
        select(apply(Op::Negative, square(bias) - unbiased * unbiased),
               2 * thermal_ * partial(carried, v_), carried / apply(Op::Tanh, bias));
    const Expr v = s_.voltage();
    return {shot_noise(v, at(crossing, v)), thermal_noise(v, s_.value_or("leak", 1e-12)),
            flicker_noise(v, at(carried, v), s_["kf"], s_.value_or("af", 1), s_.number(1))};
  }

 private:
  /// High injection takes the root of the current, so the current itself must reach farther.
  [[nodiscard]] Expr growth(Expr size, Expr from, Expr to) const {
    return s_.growth(size, from, to, s_.has("ikf") || s_.has("ikd") ? 1e12 : 1e6);
  }

  [[nodiscard]] Expr forward() const {
    const Expr zero = s_.number(0);
    const Expr diffusion = growth(saturation_, zero, v_ / (thermal_ * emission_));
    Expr sum = s_.has("ikd") ? diffusion / sqrt(diffusion / s_["ikd"] + 1) : diffusion;
    if (s_.has("isr")) {
      sum += growth(s_["isr"], zero, v_ / (thermal_ * s_.value_or("nr", usual_nr))) *
             apply(Op::Pow, square(1 - v_ / potential_) + 0.005, grading_ / 2);
    }
    if (!s_.has("ikf")) return sum;
    // The root of the current where that is positive, and smooth through zero.
    return sum / (pow(square(sum / s_["ikf"]) + square(saturation_ / s_["ikf"]), 0.25) + 1);
  }

  [[nodiscard]] Expr breakdown() const {
    if (!s_.has("bv")) return s_.number(0);
    const Expr scale = thermal_ * (s_.has("nbv") ? s_["nbv"] : emission_);
    return growth(s_.value_or("ibv", usual_ibv), -s_["bv"] / scale, -(v_ + s_["bv"]) / scale);
  }

  [[nodiscard]] Expr depletion() const {
    if (!s_.has("cjo")) return s_.number(0);
    return Depletion{s_["cjo"], potential_, grading_, s_.value_or("fc", 0.5)}.charge(s_, v_);
  }

  const Symbols& s_;
  Expr v_;
  Expr thermal_;
  Expr saturation_;
  Expr emission_;
  Expr potential_;
  Expr grading_;
};

}  // namespace

ComponentType ideal_diode() {
  return {
      .tag = "ideal-diode",
      .summary = "conducts with v = drop + on i, or blocks with i = 0 and v below drop",
      .glyph = Glyph::Diode,
      .ports = {{"anode cathode"}},
      .attributes = {option("drop", measures::across, "the forward voltage"),
                     option("on", {.across = 1, .through = -1}, "the resistance in conduction",
                            Bounds::NotNegative)},
      .energies = [](const Symbols& s) -> Energies {
        return {.limit = LimitLaw{.kind = LimitKind::Valve,
                                  .bounded = s.current(),
                                  .push = s.voltage() - s["drop"] - s["on"] * s.current(),
                                  .lower = s.number(0)}};
      },
      .states = {"conducting", "blocking"},
      .noise = [](const Symbols& s) { return std::vector{thermal_noise(s.current(), s["on"])}; }};
}

ComponentType diode() {
  using enum Bounds;
  using namespace measures;
  return {.tag = "diode",
          .summary = "i = is (exp(v / (n Vt)) - 1) at 27 °C, with 1e-12 S in parallel",
          .behaviour = Behaviour::Junction,
          .glyph = Glyph::Diode,
          .ports = {{"anode cathode"}},
          .attributes = {option("is", through, "the saturation current", Positive, usual_is),
                         option("n", pure, "the emission coefficient", Positive, usual_n),
                         option("isr", through, "the recombination current", Positive),
                         option("nr", pure, "its emission coefficient", Positive, usual_nr),
                         option("ikf", through, "the knee of high injection", Positive),
                         option("ikd", through, "a knee in the diffusion current alone", Positive),
                         option("bv", across, "the breakdown voltage", Positive),
                         option("ibv", through, "the current at that voltage", Positive, usual_ibv),
                         option("nbv", pure, "the emission coefficient in breakdown", Positive),
                         option("cjo", capacity, "the capacitance with no bias", NotNegative),
                         option("vj", across, "the junction potential", Positive),
                         option("m", pure, "the grading coefficient", NotNegative),
                         option("fc", pure, "the part of vj where that law ends", Fraction),
                         option("tt", {.time = 1}, "the transit time", NotNegative),
                         option("leak", {.across = -1, .through = 1}, "the conductance in parallel",
                                NotNegative),
                         option("kf", pure, "the coefficient of flicker noise, in SI", NotNegative),
                         option("af", pure, "the power of the current in that", Positive, 1)},
          .energies = [](const Symbols& s) { return Junction(s).energies(); },
          .noise = [](const Symbols& s) { return Junction(s).noise(); }};
}

}  // namespace galvo::components
