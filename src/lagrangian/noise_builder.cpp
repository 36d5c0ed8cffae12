#include "lagrangian/noise_builder.hpp"

#include "expr/derivative.hpp"
#include "lagrangian/origin.hpp"
#include "model/heat_ports.hpp"

namespace galvo {
namespace {

std::vector<Expr> rates_in(Expr e) {
  auto symbols = symbols_of(e, uses(Kind::Variable));
  std::erase_if(symbols,
                [](Expr each) { return static_cast<Facet>(each.index() % facets) != Facet::Rate; });
  return symbols;
}

}  // namespace

NoiseBuilder::NoiseBuilder(const Elements& elements, Instances& instances, Lowering& lowering,
                           DaeBuilder& builder, double ambient)
    : network_(network_of(builder.dae)),
      elements_(elements),
      instances_(instances),
      lowering_(lowering),
      builder_(builder),
      ambient_(ambient),
      densities_(builder.dae.noise.densities, builder.pool, network_.curves) {
  std::map<std::size_t, std::vector<Correlation>> known;
  for (PartId part = 0; part < network_.part_count(); ++part) {
    const auto [place, added] = known.try_emplace(elements.index(part));
    if (added && (!network_.type(part).noise || !elements[part].noise.empty()))
      place->second = correlations(elements[part]);
    add_part(part, place->second);
    if (network_.type(part).is(Behaviour::Loss)) add_field_terms(part, elements[part]);
  }
}

std::vector<NoiseBuilder::Correlation> NoiseBuilder::correlations(const ElementEquations& element) {
  std::vector<Correlation> all;
  for (NoiseSource source : element.noise) {
    Direction along;
    for (const Expr rate : rates_in(source.on))
      along.emplace_back(rate.index() / facets, partial(source.on, rate).value() < 0);
    // At a limit, another equation takes the place of the law that has the noise.
    for (const auto side : {Complementarity::AtLower, Complementarity::AtUpper}) {
      if (element.limit)
        source.density = source.density * (1 - source.on.pool().symbol(Kind::Mode, side));
    }
    all.push_back({along, along, source});
  }
  if (!all.empty()) return all;
  const auto rates = rates_in(element.dissipation);
  for (std::size_t j = 0; j < rates.size(); ++j) {
    for (std::size_t k = j; k < rates.size(); ++k) {
      const Expr slope = partial(partial(element.dissipation, rates[j]), rates[k]);
      all.push_back({{{rates[j].index() / facets, false}},
                     {{rates[k].index() / facets, false}},
                     thermal_noise(rates[j], j == k ? slope : 2 * slope)});
    }
  }
  return all;
}

void NoiseBuilder::add_part(PartId part, const std::vector<Correlation>& all) {
  lowering_.set_owner(Unknown::Of::Part, part);
  for (const auto& [first, second, source] : all) {
    if (!source.density.is(0)) add_term(part, input(part, first), input(part, second), source);
  }
}

/// A bond graph's R field is written out as a loss at each port, whose law reads the others. Those
/// slopes are the rest of its matrix, and correlate the ports' noise.
void NoiseBuilder::add_field_terms(PartId part, const ElementEquations& element) {
  const auto rates = rates_in(element.dissipation);
  const bool has_law = network_.signature(part).shapes.front() == absent;
  if (network_.signature(part).inputs == 0 || !has_law || rates.size() != 1) return;
  const std::uint32_t z = rates.front().index() / facets;
  const auto is_port = [&](PartId other) {
    return other < network_.part_count() && network_.type(other).is(Behaviour::Loss) &&
           network_.parts[other].where == network_.parts[part].where &&
           network_.signature(other).shapes.front() == absent;
  };
  PartId first = part;
  while (is_port(first - 1)) --first;
  const Expr law = partial(element.dissipation, rates.front());
  for (const Expr symbol : symbols_of(law, uses(Kind::Input))) {
    const auto [type, a, b] =
        network_.signals[network_.inputs[network_.parts[part].inputs + symbol.index()]];
    for (PartId other = first; is_port(other); ++other) {
      const bool across = z == across_coordinate(0) && type == Signal::Type::Across;
      const bool reversed = across && network_.port(other, 0) == std::pair(b, a);
      const bool read =
          across ? reversed || network_.port(other, 0) == std::pair(a, b)
                 : z == through_coordinate(0) && type == Signal::Type::Through && a == other;
      if (other == part || !read || !elements_[other].coordinates[z].active) continue;
      add_term(part, input(part, {{z, false}}), input(other, {{z, reversed}}),
               thermal_noise(rates.front(), partial(law, symbol)));
      break;
    }
  }
}

void NoiseBuilder::add_term(PartId part, std::uint32_t first, std::uint32_t second,
                            const NoiseSource& source) {
  Expr density = instances_.place(part, source.density);
  if (source.thermal) density = 4 * boltzmann * temperature(part) * density;
  if (density.is(0)) return;
  auto& terms = builder_.dae.noise.terms;
  terms.push_back(
      {part, first, second, source.exponent ? instances_.place(part, source.exponent).value() : 0});
  densities_.add({{static_cast<std::uint32_t>(terms.size())}}, lowering_.for_output(density));
}

Expr NoiseBuilder::temperature(PartId part) {
  const auto at = [&](NodeId node) { return instances_.signal({Signal::Type::Across, node}); };
  const bool conducts_heat = !network_.type(part).has_power();
  if (const auto own = network_.noise.parts.find(part); own != network_.noise.parts.end())
    return builder_.pool.constant(own->second * (conducts_heat ? own->second : 1));
  if (conducts_heat) {
    const auto [a, b] = network_.port(part, 0);
    return (square(at(a)) + square(at(b))) / 2;
  }
  const auto heated = heated_node(network_, part);
  return heated ? at(*heated) : builder_.pool.constant(ambient_);
}

std::uint32_t NoiseBuilder::input(PartId part, const Direction& direction) {
  for (auto k = inputs_.size(); k > 0 && inputs_[k - 1].first == part; --k) {
    if (inputs_[k - 1].second == direction) return static_cast<std::uint32_t>(k - 1);
  }
  inputs_.emplace_back(part, direction);
  return static_cast<std::uint32_t>(inputs_.size() - 1);
}

// A force that a signal reads is an unknown, which its own row sets and the part's row takes in.
// Any other goes straight to the part's row, where it changes sign on the way to the right side.
void NoiseBuilder::connect() {
  const auto& read = instances_.random_forces();
  for (const auto& [on, unknown] : read) {
    builder_.add_equation({{unknown}}, builder_.value(unknown));
    builder_.add_equation(instances_.variable(on.first, on.second, Facet::Rate),
                          builder_.value(unknown));
  }
  for (const auto& [part, direction] : inputs_) {
    Combination& rows = builder_.dae.noise.inputs.emplace_back();
    for (const auto& [z, against] : direction) {
      const auto own = read.find({part, z});
      const bool direct = own == read.end();
      for (const Pair row :
           direct ? instances_.variable(part, z, Facet::Rate) : Combination{{own->second}})
        rows.push_back(direct == against ? row : Pair{row.minus, row.plus});
    }
  }
}

}  // namespace galvo
