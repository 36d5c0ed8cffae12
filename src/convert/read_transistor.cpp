// A transistor as one-ports whose laws read each other's voltages: in a bond graph, modulated R and
// C elements, and a modulated source of flow for the current that one port controls in another.

#include <fmt/format.h>

#include "convert/reading.hpp"
#include "symbolic/calculus.hpp"

namespace galvo::conversion {
namespace {

using namespace symbolic;

class TransistorReader {
 public:
  TransistorReader(Reading& reading, PartId part)
      : reading_(reading),
        generalised_(reading.generalised),
        network_(generalised_.network),
        algebra_(generalised_.algebra),
        part_(part) {
    for (std::size_t k = 0; k < network_.signature(part).ports.size(); ++k) {
      const auto [a, b] = network_.port(part, k);
      ports_.push_back({generalised_.signal_symbol(), generalised_.signal_symbol()});
      const Sym across = a == b ? algebra_.zero : reading.stand_in({Signal::Type::Across, a, b});
      signals_[rate(ports_.back().flux)] = across;
      signals_[ports_.back().flux.at_order(2 * rate_order)] =
          a == b ? across : across.at_order(rate_order);
      reading.ports[part].push_back({across, algebra_.zero});
    }
  }

  void run() {
    const PartTerms& written = reading_.terms[part_];
    const Contribution terms = written.contribution(ports_, reading_.reader);
    reading_.energies[part_] = reading_.losses[part_] = algebra_.zero;
    for (std::size_t k = 0; k < ports_.size(); ++k) {
      const Sym own = rate(written.in_charge(k) ? ports_[k].charge : ports_[k].flux);
      Sym flow = partial(terms.dissipation, own);
      Sym content = algebra_.zero;
      for (const Transport& each : written.energies().transports) {
        if (each.port != k) continue;
        flow += written.convert(each.flow, ports_, reading_.reader);
        content += written.convert(each.content, ports_, reading_.reader);
      }
      if (const auto [a, b] = network_.port(part_, k); a == b) {
        // It joins nothing, but its current still passes from one terminal to another.
        reading_.ports[part_][k].through = substitute(flow, signals_);
        continue;
      }
      add_flow(k, own, flow, written.in_charge(k));
      if (const Element* const store =
              add_charge(k, "C", partial(terms.kinetic, rate(ports_[k].flux))))
        reading_.energies[part_] += store->energy;
      if (const Element* const store = add_charge(k, "Q", content))
        count_as_lost(*store, store->energy);
    }
  }

 private:
  Element& add_piece(std::size_t k, std::string_view letter, std::string_view role) {
    const auto [a, b] = network_.port(part_, k);
    const Terminals ends = generalised_.terminals(a, b, network_.signature(part_).ports[k].domain);
    reading_.ports[part_][k].through += ends.through;
    std::string nodes(network_.type(part_).ports[k].nodes);
    std::erase(nodes, ' ');
    return generalised_.elements[generalised_.add(
        {fmt::format("{}_{}{}", network_.part_names[part_], letter, nodes),
         part_,
         fmt::format("{} of {}", role, network_.describe(part_)),
         Law::None,
         {ends}})];
  }

  [[nodiscard]] Sym law_in(Sym formula, Sym variable) const {
    return substitute(substitute(formula, {{variable, algebra_.dummy}}), signals_);
  }

  void add_flow(std::size_t k, Sym own, Sym flow, bool in_current) {
    if (flow.is(0) && !in_current) return;
    if (in_current || (holds(flow, own) && !holds(flow, ports_[k].flux.at_order(2 * rate_order)))) {
      Element& loss = add_piece(k, "R", "a loss");
      set_law(loss, Law::Loss, in_current ? Variable::Through : Variable::Across,
              law_in(flow, own));
      reading_.losses[part_] += loss.ports[0].across * loss.ports[0].through;
      return;
    }
    Element& source = add_piece(k, "I", "a controlled current");
    make_source(source, Law::ThroughSource, substitute(flow, signals_));
    count_as_lost(source, algebra_.zero);
  }

  /// Null if there is none.
  const Element* add_charge(std::size_t k, std::string_view letter, Sym charge) {
    if (charge.is(0)) return nullptr;
    Element& store = add_piece(k, letter, "a charge");
    set_law(store, Law::AcrossStore, Variable::Across, law_in(charge, rate(ports_[k].flux)));
    const auto start = [&](NodeId node) {
      return network_.speeds.contains(node) ? network_.speeds.at(node) : 0;
    };
    if (const double v = start(store.ports[0].a) - start(store.ports[0].b); v != 0)
      store.start = {Variable::Across, algebra_.number(Rational::of(v))};
    const PartTerms& written = reading_.terms[part_];
    for (const auto& [voltage, value] : written.energies().initial) {
      if (written.convert(voltage, ports_, reading_.reader) == rate(ports_[k].flux))
        store.start = {Variable::Across, written.convert(value, ports_, reading_.reader)};
    }
    return &store;
  }

  /// The original loses all that this piece takes in, whatever the piece stores or supplies.
  void count_as_lost(const Element& element, Sym stored) {
    const Sym power = element.ports[0].across * element.ports[0].through;
    reading_.losses[part_] += power;
    reading_.surplus[0] -= stored;
    reading_.surplus[1] += integral(power);
    reading_.surplus[2] += integral(power) - stored;
  }

  Reading& reading_;
  GeneralisedNetwork& generalised_;
  const Network& network_;
  Algebra& algebra_;
  PartId part_;
  std::vector<PartTerms::Port> ports_;
  Values signals_;  // the stand-in for each port's voltage, and for its rate
};

}  // namespace

void read_transistor(Reading& reading, PartId part) { TransistorReader(reading, part).run(); }

}  // namespace galvo::conversion
