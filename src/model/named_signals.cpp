#include "model/named_signals.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "expr/rewrite.hpp"
#include "model/formula_store.hpp"
#include "model/outline.hpp"
#include "model/signal_order.hpp"
#include "model/walk.hpp"

namespace galvo {
namespace {

/// Each pass takes the dimensions one signal farther against the order of the file. One that is
/// still unknown after these is only left unchecked.
constexpr int most_typing_passes = 12;

bool is_signal_tag(std::string_view tag) { return tag == "signal" || tag == "sampled"; }

bool has_signals(const Netlist& netlist) {
  for (Netlist::Id element = 0; element < netlist.size(); ++element) {
    if (is_signal_tag(netlist.tag(element))) return true;
  }
  return false;
}

std::string full_name(Excerpt name, Scope& scope) {
  std::string storage;
  return scope.frame().prefix + std::string(scope.expand(name, storage).text);
}

}  // namespace

std::optional<std::pair<Excerpt, Scope*>> Scope::passed(std::string_view signal) const {
  for (const auto& [name, value] : passed_signals_) {
    if (context_.network.order.same(name, signal)) return std::pair{value, caller_};
  }
  return std::nullopt;
}

std::optional<std::uint32_t> Scope::named_signal(std::string_view name) const {
  if (context_.named == nullptr || context_.network.named.empty() || name == "t")
    return std::nullopt;
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer_) {
    if (scope->is_index(name) || scope->block_.parameter_places.contains(name)) break;
    if (const auto k = context_.named->find(scope->frame_.prefix + std::string(name))) return k;
  }
  return std::nullopt;
}

bool Scope::has_own_parameter(std::string_view name) const {
  return is_index(name) || block_.parameter_places.contains(name) ||
         (outer_ != nullptr && &outer_->frame_ == &frame_ && outer_->has_own_parameter(name));
}

NamedSignals::NamedSignals(Context& context, const Layout& layout)
    : context_(context), layout_(layout), names_(context.network.order) {
  context.named = this;
  if (!has_signals(context.netlist)) return;
  walk(context, [&](Netlist::Id element, Scope& scope) {
    if (is_signal_tag(context.netlist.tag(element))) declare(element, scope);
  });

  // The signals may be in any order, and what reads one needs its dimension.
  const std::size_t readings = context.network.signals.size();
  bool learnt = true;
  for (int pass = 0; learnt && pass < most_typing_passes; ++pass) {
    learnt = false;
    for_each_signal([&](Netlist::Id element, std::uint32_t k, Scope& scope) {
      try {
        learnt = bind_value(element, k, scope, false) || learnt;
      } catch (const ParseError&) {  // NOLINT(bugprone-empty-catch): the last pass reports it
      }
    });
    context.network.signals.resize(readings);
  }
  for_each_signal([&](Netlist::Id element, std::uint32_t k, Scope& scope) {
    bind_value(element, k, scope, true);
    if (context.netlist.tag(element) == "sampled") bind_clock(element, k, scope);
  });
}

void NamedSignals::declare(Netlist::Id element, Scope& scope) {
  const auto written = context_.netlist.find(element, "name");
  if (!written || written->text.empty()) return;
  Network& network = context_.network;
  const std::string name = full_name(*written, scope);
  const auto own = std::string_view(name).substr(scope.frame().prefix.size());
  if (!is_name(own) || own == "t" || own == "pi") {
    throw ParseError{written->span(), quote(own) + " cannot be the name of a signal",
                     "use letters, digits and '_', and neither 't' nor 'pi'"};
  }
  const auto node = network.node_names.find(name);
  if (scope.has_own_parameter(own) || (node && layout_.coordinates.contains(*node))) {
    throw ParseError{written->span(), "a parameter or a coordinate has the same name",
                     "rename one of them"};
  }
  if (const auto [k, added] = names_.insert(name); !added) {
    throw ParseError{written->span(), "the name " + quote(name) + " is used twice",
                     "the first is at " + network.sources.place(network.named[k].where.start) +
                         "; rename one, or in a repeat put the index in the name"};
  }
  network.named.push_back({.name = name, .where = context_.netlist.span(element)});
  entries_.emplace_back();
}

template <class Visit>
void NamedSignals::for_each_signal(const Visit& visit) {
  const Netlist& netlist = context_.netlist;
  walk(context_, [&](Netlist::Id element, Scope& scope) {
    const auto name =
        is_signal_tag(netlist.tag(element)) ? netlist.find(element, "name") : std::nullopt;
    if (const auto k = name ? names_.find(full_name(*name, scope)) : std::nullopt)
      visit(element, *k, scope);
  });
}

/// An option comes before an instance's attribute, and that before the element's own. An option
/// that also names a part is the part's.
std::pair<Excerpt, Scope*> NamedSignals::text_of(Netlist::Id element, std::uint32_t k,
                                                 Scope& scope) {
  const std::string& name = context_.network.named[k].name;
  auto text = scope.passed(std::string_view(name).substr(scope.frame().prefix.size()));
  for (Override& set : context_.overrides) {
    if (!context_.network.order.same(set.name.text, name) || context_.network.part_names.find(name))
      continue;
    set.used = true;
    text = {set.value, &scope};
  }
  if (text) return *text;
  const auto own = context_.netlist.find(element, "value");
  if (!own || own->text.empty()) throw ParseError{};  // the check of the schema has reported it
  return {*own, &scope};
}

bool NamedSignals::bind_value(Netlist::Id element, std::uint32_t k, Scope& scope, bool last) {
  const auto [text, home] = text_of(element, k, scope);
  const bool sampled = context_.netlist.tag(element) == "sampled";
  SignalNames names(*home, layout_);
  if (sampled) names.allow_previous();
  const Typed bound = home->bind(text, {}, names);

  Entry& entry = entries_[k];
  const Typed type{.dimension = bound.dimension,
                   .basis = std::max(bound.basis, Basis::Unknown),
                   .is_condition = bound.is_condition && !sampled,
                   .level = bound.level,
                   .celsius = bound.celsius};
  const bool learnt = type.dimension != entry.type.dimension || type.basis != entry.type.basis;
  entry.type = type;
  const auto read = read_unit(names.last_unit());
  const bool same = !read.empty() && read.front().dimension == type.dimension;
  std::string unit = same ? std::string(names.last_unit()) : unit_name(type.dimension);
  context_.network.named[k].unit = type.firm() ? std::move(unit) : "";
  if (!last) return learnt;

  entry.value.solved = bound.value;
  if (const auto& outline = context_.network.outline) {
    std::string storage;
    outline->signals[k].text = home->expand(text, storage).text;
    for (const Expr input : symbols_of(bound.value, uses(Kind::Input)))
      outline->signals[k].reads.push_back(context_.network.signals[input.index()]);
  }
  if (context_.formulas != nullptr && !context_.report.failed()) {
    FormulaNames written(*home, *context_.formulas);
    if (sampled) written.allow_previous();
    entry.value.written = home->bind(text, {}, written).value;
  }
  return learnt;
}

void NamedSignals::bind_clock(Netlist::Id element, std::uint32_t k, Scope& scope) {
  NamedSignal& signal = context_.network.named[k];
  Entry& entry = entries_[k];
  const auto constant = [&](std::string_view key, const Place& place,
                            std::optional<std::uint32_t>& formula) {
    auto text = context_.netlist.find(element, key);
    for (Override& set : context_.overrides) {
      if (!context_.network.order.same(set.name.text, fmt::format("{}.{}", signal.name, key)))
        continue;
      set.used = true;
      text = set.value;
    }
    if (!text) return 0.0;
    const double value = scope.constant(*text, place).value.value();
    if (key != "initial" && !(key == "period" ? value > 0 : value >= 0)) {
      throw ParseError{
          text->span(),
          fmt::format("the {} must be {}", key, key == "period" ? "above zero" : "zero or more"),
          "the ticks are at the offset, and after each period from then"};
    }
    if (context_.formulas != nullptr && !context_.report.failed()) {
      FormulaNames written(scope, *context_.formulas);
      formula = scope.bind(*text, place, written).value.id();
    }
    return value;
  };
  signal.period = constant("period", si::second, entry.formulas.period);
  signal.offset = constant("offset", si::second, entry.formulas.offset);
  signal.initial = constant("initial", entry.type.written() ? Place(entry.type.dimension) : Place(),
                            entry.formulas.initial);
  signal.written_out = false;
}

Typed NamedSignals::read(Signal signal) {
  auto& signals = context_.network.signals;
  signals.push_back(signal);
  Typed result = entries_[signal.a].type;
  result.value =
      context_.scratch.symbol(Kind::Input, static_cast<std::uint32_t>(signals.size() - 1));
  return result;
}

Expr NamedSignals::add_variable(const std::string& name, Span where, Value value) {
  context_.network.named.push_back({.name = name, .where = where, .written_out = false});
  entries_.push_back({.value = value});
  return read({Signal::Type::Named, static_cast<std::uint32_t>(entries_.size() - 1)}).value;
}

void NamedSignals::finish(Bodies& bodies) {
  if (entries_.empty()) return;
  Network& network = context_.network;
  std::vector<Expr> values;
  values.reserve(entries_.size());
  for (const Entry& entry : entries_) values.push_back(entry.value.solved);
  const std::vector<std::uint32_t> order = order_signals(network, values);

  const auto write_out = [&](Bodies& into, Expr Value::* which) {
    into.signals.assign(entries_.size(), {});
    for (const std::uint32_t k : order) {
      if (!network.named[k].written_out) continue;
      into.signals[k] = substitute(entries_[k].value.*which, uses(Kind::Input), [&](Expr input) {
        const Signal read = network.signals[input.index()];
        return read.type == Signal::Type::Named ? into.signals[read.a] : Expr();
      });
    }
  };
  write_out(bodies, &Value::solved);
  Rewriter copy(network.pool, [](Expr) { return Expr(); });
  for (std::size_t k = 0; k < entries_.size(); ++k)
    network.named[k].expression = copy(bodies.expand(values[k])).id();

  FormulaStore* const formulas = context_.formulas;
  if (formulas == nullptr) return;
  write_out(formulas->bodies(), &Value::written);
  for (Entry& entry : entries_) {
    entry.formulas.value = formulas->bodies().expand(entry.value.written, true).id();
    formulas->add_named(entry.formulas);
  }
}

}  // namespace galvo
