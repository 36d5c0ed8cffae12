#include "model/value_tape.hpp"

#include <algorithm>
#include <cmath>

#include "expr/number.hpp"
#include "expr/rewrite.hpp"

namespace galvo {
namespace {

constexpr Uses varied_values = uses(Kind::Parameter);

bool has_only_values(Expr e) {
  return e.has(varied_values) && !e.has((any_symbol & ~varied_values) | calculus);
}

}  // namespace

ValueTape::ValueTape(std::span<const Assignment> values, Dials& dials) {
  for (auto& [name, dial] : dials) {
    const auto given = std::ranges::find(values, name, &Assignment::name);
    const auto number = given == values.end() ? 0 : plain_number(given->value);
    if (!number) throw DecidesStructure{};
    varied_.push_back({name, &dial, given != values.end()});
    inputs_.insert(inputs_.end(), {*number, dial.factor, dial.offset});
  }
}

Expr ValueTape::turn(Dial& dial, Expr value) {
  const Expr number = folded(value);
  if (!number.is_constant()) return value;
  dial.nominal = number.value();
  const auto own = std::ranges::find(varied_, &dial, &Varied::dial);
  const auto first = inputs_each * static_cast<std::uint32_t>(own - varied_.begin());
  const auto input = [&](std::uint32_t k) {
    return value.pool().symbol(Kind::Parameter, first + k);
  };
  if (own->is_set && !value.is(inputs_[first])) throw DecidesStructure{};  // another name set it
  own->nominal = own->is_set ? input(0) : value;
  return own->nominal * input(1) + input(2);
}

Expr ValueTape::folded(Expr e) const {
  return substitute(e, varied_values,
                    [&](Expr symbol) { return e.pool().constant(inputs_[symbol.index()]); });
}

Expr ValueTape::hoist(Expr e) {
  return Rewriter(varied_values, [&](Expr node) -> Expr {
    if (!has_only_values(node)) {
      if (node.op() == Op::Select && has_only_values(node[0])) throw DecidesStructure{};
      return {};
    }
    // A zero would have removed its term, and a table is looked up only while binding.
    if (const Expr number = folded(node); !number.is_constant() || number.is(0))
      throw DecidesStructure{};
    hoisted_.push_back(node);
    return e.pool().symbol(Kind::Parameter,
                           static_cast<std::uint32_t>(inputs_.size() + hoisted_.size() - 1));
  })(e);
}

double ValueTape::record(Expr symbol, std::size_t place) {
  places_.push_back(place);
  return folded(formulas_.emplace_back(hoisted_[symbol.index() - inputs_.size()])).value();
}

void ValueTape::record_copy(std::size_t place, std::size_t original) {
  const auto found = std::ranges::lower_bound(places_, original);
  if (found == places_.end() || *found != original) return;
  formulas_.push_back(formulas_[static_cast<std::size_t>(found - places_.begin())]);
  places_.push_back(place);
}

void ValueTape::compile(Pool& pool) {
  static const Curves no_curves;
  for (const Varied& each : varied_) {
    if (!each.nominal) throw DecidesStructure{};  // as a switch's `closed` does
    formulas_.push_back(each.nominal);
  }
  std::vector<Expr> symbols;
  symbols.reserve(inputs_.size());
  for (std::uint32_t k = 0; k < inputs_.size(); ++k)
    symbols.push_back(pool.symbol(Kind::Parameter, k));
  tape_ = Tape(symbols, formulas_, no_curves);
  Rewriter copy(kept_, [](Expr) { return Expr(); });
  for (std::size_t k = 0; k < places_.size(); ++k) kept_ids_.push_back(copy(formulas_[k]).id());
}

std::map<std::size_t, std::uint32_t> ValueTape::formulas(
    Pool& target, const std::function<Expr(const std::string&)>& symbol) {
  // With a factor of zero, a value is its offset.
  Rewriter named(target, [&](Expr e) {
    if (!e.is(Kind::Parameter)) return Expr();
    return e.index() % inputs_each == 2 ? symbol(varied_[e.index() / inputs_each].name)
                                        : target.constant(0);
  });
  std::map<std::size_t, std::uint32_t> all;
  for (std::size_t k = 0; k < places_.size(); ++k)
    all[places_[k]] = named(kept_[kept_ids_[k]]).id();
  return all;
}

bool ValueTape::run(std::span<const Assignment> values, Dials& dials,
                    std::vector<double>& numbers) const {
  TapeRun run(tape_);
  std::size_t set = 0;
  std::size_t turned = 0;
  for (std::size_t k = 0; k < varied_.size(); ++k) {
    const auto given = std::ranges::find(values, varied_[k].name, &Assignment::name);
    const auto number = given == values.end() ? 0 : plain_number(given->value);
    if (!number || varied_[k].is_set != (given != values.end())) return false;
    const auto dial = dials.find(varied_[k].name);
    const Dial moves = dial == dials.end() ? Dial() : dial->second;
    set += varied_[k].is_set ? 1U : 0U;
    turned += dial == dials.end() ? 0U : 1U;
    *run.input(inputs_each * k) = *number;
    *run.input(inputs_each * k + 1) = moves.factor;
    *run.input(inputs_each * k + 2) = moves.offset;
  }
  if (set != values.size() || turned != dials.size()) return false;
  run.run();
  for (std::size_t k = 0; k < places_.size(); ++k) {
    const double number = *run.output(k);
    if (!std::isnormal(number) || (number < 0) != (numbers[places_[k]] < 0)) return false;
    numbers[places_[k]] = number;
  }
  for (std::size_t k = 0; k < varied_.size(); ++k) {
    if (const auto dial = dials.find(varied_[k].name); dial != dials.end())
      dial->second.nominal = *run.output(places_.size() + k);
  }
  return true;
}

}  // namespace galvo
