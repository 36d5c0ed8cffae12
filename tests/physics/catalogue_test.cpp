// What must hold for every component, in each of its laws. A new one is covered without a word
// here.

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "lagrangian/assemble.hpp"
#include "physics/component.hpp"
#include "physics/terminals.hpp"
#include "solver/events/discrete_state.hpp"
#include "solver/system.hpp"
#include "support/models.hpp"

namespace galvo::test {
namespace {

struct Specimen {
  std::string name;
  std::string elements;
};

Domain domain_of(const Port& port) { return first_of(port.fits); }

/// A source behind a loss, with a store: any part can be put across it.
std::string bench(Domain domain, const std::string& node, double rate) {
  const DomainTags& tags = traits(domain).tags;
  return fmt::format(
      R"x(<{1} name="S{0}" nodes="in{0}" {5}="3*sin({4}*t)"/> <{3} name="C{0}" nodes="in{0}" value="0.4"/>
                         <{2} name="R{0}" nodes="in{0} {0}" value="0.8"/> <{2} name="G{0}" nodes="{0} 0" value="0.6"/>)x",
      node, tags.through_source, tags.loss, tags.grounded_store, rate,
      domain == Domain::Magnetic ? "rate" : "value");
}

std::string sample(const ComponentType& type, const AttributeSpec& spec) {
  if (spec.role == Role::Drive) return "0.2*(1 - cos(3*t))";
  if (spec.role == Role::Condition) return "sin(5*t) > 0";
  if (spec.name == "min" || spec.name == "max") return spec.name == "min" ? "-0.1" : "0.2";
  if (spec.role != Role::Law) return "0.7";
  const auto variable = quantity(domain_of(type.ports[spec.port]), spec.variable).symbol;
  if (spec.with_mover) return "(9 + x + 0.2*x^2) * (i + 0.3*i^3)";
  return fmt::format("{1}0.9*{0} + 0.3*{0}^3", variable, spec.name.ends_with("ance") ? "9 + " : "");
}

Specimen specimen(const ComponentType& type, const AttributeSpec* law) {
  std::string elements;
  std::string nodes;
  for (std::size_t k = 0; k < (type.terminals.empty() ? type.ports.size() : 1); ++k) {
    const std::string node = fmt::format("n{}", k);
    elements += bench(domain_of(type.ports[k]), node, 2.0 + static_cast<double>(k));
    if (type.wiring == Wiring::Linking)
      elements += fmt::format(R"x(<inductor name="L{0}" nodes="{0} 0" value="0.5"/>)x", node);
    nodes += type.wiring == Wiring::Linking ? "L" + node + " " : node + " 0 ";
  }
  if (type.is(Behaviour::Transistor)) {
    elements += bench(Domain::Electrical, "n1", 3);
    nodes = "n0 n1 0";
  }
  if (type.tag == "op-amp") nodes = "0 n0 n1 0";  // for negative feedback
  elements += fmt::format(R"x(<{} name="X" {}="{}")x", type.tag,
                          type.wiring == Wiring::Linking ? "inductors" : "nodes", nodes);
  for (const auto& spec : type.attributes) {
    if (&spec == law || spec.need == Need::Required || spec.need == Need::AtLeastOne ||
        spec.name == "damping" || spec.name == "restitution")
      elements += fmt::format(R"x( {}="{}")x", spec.name, sample(type, spec));
  }
  return {fmt::format("{} {}", type.tag, law == nullptr ? "" : law->name),
          elements + "/>" +
              (type.tag == "op-amp" ? R"x(<resistor name="back" nodes="n0 n1" value="1"/>)x" : "")};
}

std::vector<Specimen> specimens() {
  std::vector<Specimen> all = {
      {"a mechanism", bench(Domain::Translational, "n0", 2) + R"x(
          <coordinate name="p" x0="0.5"/> <coordinate name="r"/> <gravity y="-3"/>
          <body name="B" mass="1" inertia="0.2" x="x(n0) + sin(p)" y="r - cos(p)" angle="p"/>
          <constraint name="track" equation="r = 0.1*sin(x(n0))"/> <load name="push" body="B" fx="cos(t)" torque="0.1"/>
          <energy name="hinge" potential="p^4" dissipation="der(p)^4"/>)x"},
      {"a part of the user's own", bench(Domain::Electrical, "n0", 2) + R"x(
          <branch name="B" nodes="n0 0"/> <energy name="law" kinetic="cosh(i(B))" potential="q(B)^4"/>)x"}};
  for (const auto& type : catalogue()) {
    if (type.wiring > Wiring::Linking || type.tag == "branch") continue;
    const std::size_t before = all.size();
    for (const auto& spec : type.attributes) {
      if (spec.need == Need::OneOf) all.push_back(specimen(type, &spec));
    }
    if (all.size() == before) all.push_back(specimen(type, nullptr));
  }
  return all;
}

void expect_slopes_match_differences(const Model& circuit) {
  const Dae dae = assemble(circuit.network());
  System system(dae);
  Dither dither;
  std::vector<double> y(dae.size());
  for (std::size_t k = 1; k < y.size(); ++k) y[k] = 0.1 * dither();
  const std::vector<double> modes = modes_at(dae, y);
  const EvaluationContext moment{.elapsed = 0.3, .modes = modes.data()};
  system.equations.linearise(y.data(), moment);
  const auto jacobian = system.matrix(0.0);
  const Pattern& pattern = system.pattern;
  for (int column = 1; column < pattern.size(); ++column) {
    std::array<std::vector<double>, 2> sides;
    for (const int side : {0, 1}) {
      auto moved = y;
      moved[column] += (side - 0.5) * 1e-6;
      sides[side].resize(y.size());
      system.equations.evaluate(moved.data(), moment, sides[side]);
    }
    std::vector<double> slopes(y.size());
    for (int k = pattern.starts[column]; k < pattern.starts[column + 1]; ++k)
      slopes[pattern.rows[k]] = jacobian[k];
    for (std::size_t row = 1; row < y.size(); ++row) {
      EXPECT_NEAR(slopes[row], (sides[1][row] - sides[0][row]) / 1e-6,
                  1e-7 * (1 + std::abs(slopes[row])) + 1e-9 * std::abs(sides[0][row]))
          << dae.describe(row) << " by " << dae.describe(column);
    }
  }
}

TEST(Terminals, MayBeSharedByPortsOrBeInsideThePart) {
  using enum PortEnd::Is;
  const ComponentType transistor{
      .ports = {{"base inside"}, {"inside emitter"}, {"collector emitter"}, {"0 heat"}},
      .terminals = "collector base emitter",
      .side_terminals = "heat"};
  std::vector<std::pair<PortEnd::Is, std::size_t>> found;
  for (const PortEnd& end : port_ends(transistor))
    found.emplace_back(end.is, end.is == Listed ? end.place : 0);
  const decltype(found) wanted = {{Listed, 1}, {Inner, 0},  {Inner, 0},  {Listed, 2},
                                  {Listed, 0}, {Listed, 2}, {Ground, 0}, {Side, 0}};
  EXPECT_EQ(found, wanted);
}

TEST(DomainTable, NamesPartsThatFitEachDomain) {
  using enum Behaviour;
  for (const Domain domain : all_domains) {
    const DomainTags& tags = traits(domain).tags;
    for (const auto& [tag, behaviour] : {std::pair{tags.loss, Loss},
                                         {tags.across_store, AcrossStore},
                                         {tags.grounded_store, AcrossStore},
                                         {tags.through_store, ThroughStore},
                                         {tags.across_source, AcrossSource},
                                         {tags.through_source, ThroughSource}}) {
      if (tag.empty() && behaviour == ThroughStore) continue;
      const ComponentType* const type = find_component(tag);
      ASSERT_NE(type, nullptr) << tag;
      EXPECT_TRUE(type->is(behaviour)) << tag;
      EXPECT_NE(type->ports[0].fits & only(domain), 0) << tag;
    }
    const auto dimension = [&](Variable which) { return quantity(domain, which).dimension; };
    EXPECT_EQ(dimension(Variable::Across) * dimension(Variable::Through) == si::watt,
              traits(domain).has_power);
    EXPECT_EQ(dimension(Variable::Across) * si::second, dimension(Variable::AcrossIntegral));
    EXPECT_EQ(dimension(Variable::Through) * si::second, dimension(Variable::ThroughIntegral));
  }
}

TEST(Catalogue, EveryJacobianMatchesFiniteDifferences) {
  for (const auto& [name, elements] : specimens()) {
    SCOPED_TRACE(name);
    expect_slopes_match_differences(model(elements));
    expect_slopes_match_differences(model(
        elements +
        fmt::format(R"x(<probe value="{}(Gn0)"/>)x",
                    elements.find("<heat-source") == std::string::npos ? "power" : "heat_flow")));
  }
}

TEST(Catalogue, EveryPartBalancesTheModelsEnergy) {
  for (const auto& [name, elements] : specimens()) {
    if (elements.find("<heat-source") != std::string::npos) continue;  // it has no energy
    const auto energy =
        *simulate(model(elements), {.stop = 4, .rtol = 1e-10, .energy_balance = true}).energy;
    EXPECT_GT(energy.dissipated, 0.1) << name;
    EXPECT_NEAR(energy.initial + energy.supplied, energy.final + energy.dissipated,
                1e-6 * energy.dissipated)
        << name;
  }
}

TEST(Catalogue, ThePowersThatAllPartsAbsorbSumToZero) {
  for (const auto& [name, elements] : specimens()) {
    if (elements.find("<heat-source") != std::string::npos) continue;  // it has no power
    const Model plain = model(elements);
    const Network& network = plain.network();
    std::string sum = "0";
    for (PartId part = 0; part < network.part_count(); ++part) {
      if (network.type(part).wiring != Wiring::Linking &&
          network.type(part).wiring != Wiring::Named && network.part_names[part] != "law")
        sum += fmt::format(" + power({})", network.part_names[part]);
    }
    const auto result = simulate(model(elements, {.probes = {{"sum", sum}}}),
                                 {.stop = 4, .points = 23, .rtol = 1e-10});
    EXPECT_THAT(result.table["sum"], testing::Each(testing::DoubleNear(0, 1e-5))) << name;
  }
}

TEST(Catalogue, TheManualListsEveryTagAndAttribute) {
  std::ostringstream page;
  page << std::ifstream(GALVO_ROOT "/docs/components.md").rdbuf()
       << std::ifstream(GALVO_ROOT "/docs/domains.md").rdbuf();
  for (const auto& type : catalogue()) {
    EXPECT_NE(page.str().find(fmt::format("`{}`", type.tag)), std::string::npos) << type.tag;
    for (const auto& spec : type.attributes) {
      if (spec.need == Need::Internal) continue;
      EXPECT_NE(page.str().find(fmt::format("`{}`", spec.name)), std::string::npos) << spec.name;
    }
  }
}

TEST(Catalogue, ALawGivenEitherWayRoundGivesTheSameMotion) {
  const std::vector<std::tuple<Domain, std::string, std::string>> pairs = {
      {Domain::Electrical, "resistor current=\"sinh(v)\"",
       "resistor voltage=\"log(i + sqrt(1 + i^2))\""},
      {Domain::Electrical, "capacitor v0=\"1\" charge=\"sinh(v)\"",
       "capacitor v0=\"1\" voltage=\"log(q + sqrt(1 + q^2))\""},
      {Domain::Electrical, "inductor i0=\"1\" flux=\"atan(i)\"",
       "inductor i0=\"1\" current=\"tan(flux)\""},
      {Domain::Translational, "mass p0=\"1\" momentum=\"tan(v)\"",
       "mass p0=\"1\" velocity=\"atan(p)\""},
      {Domain::Translational, "spring length=\"1\" force=\"tan(x)\"",
       "spring length=\"1\" stretch=\"atan(f)\""},
      {Domain::Translational, "damper force=\"tan(v)\"", "damper velocity=\"atan(f)\""}};
  for (const auto& [domain, first, second] : pairs) {
    const std::string rest =
        R"x( name="X" nodes="n 0"/> <probe name="v" value="v(n)"/>)x" + bench(domain, "n", 2);
    EXPECT_THAT(run(fmt::format("<{}{}", first, rest), 3)["v"],
                testing::Pointwise(testing::DoubleNear(1e-5),
                                   run(fmt::format("<{}{}", second, rest), 3)["v"]))
        << first;
  }
}

}  // namespace
}  // namespace galvo::test
