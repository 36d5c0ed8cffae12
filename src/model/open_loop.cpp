#include "model/open_loop.hpp"

#include "base/text.hpp"

namespace galvo {

Netlist with_loop_test(const Netlist& netlist) {
  Netlist copy = netlist;
  const Location where = netlist.span(0).start;
  copy.open(domain_table.front().tags.across_source, where);
  for (const auto& [key, value] : {std::pair<std::string_view, std::string_view>{"name", loop_test},
                                   {"nodes", loop_test},
                                   {"value", "0"},
                                   {"ac", "1"}})
    copy.add_attribute({key, where}, {value, 0});
  copy.close(0);
  return copy;
}

Expr inject_test(Context& context, std::string_view name, Span where, NamedSignals::Value& value) {
  if (!value.solved.has(uses(Kind::Input))) {
    throw ParseError{where, quote(name) + " reads no signal, so it is in no loop",
                     "name a signal or a source whose value is fed back"};
  }
  Network& network = context.network;
  network.signals.push_back(
      {Signal::Type::Across, network.node_names.find(loop_test).value_or(ground)});
  const Expr test =
      context.scratch.symbol(Kind::Input, static_cast<std::uint32_t>(network.signals.size() - 1));
  const Expr back = context.named->add_variable(std::string(name) + "_back", where,
                                                {context.fixed(value.solved), value.written});
  value = {back + test, back + test};
  return -back / (back + test);
}

void open_signal(Context& context, std::string_view name) {
  const auto k = context.named->find(name);
  if (!k || context.report.failed()) return;
  try {
    NamedSignals::Value value = context.named->value(*k);
    context.loop_gain = inject_test(context, name, context.network.named[*k].where, value);
    context.named->value(*k) = value;
  } catch (const ParseError& mistake) {
    context.report.error(mistake);
  }
}

void require_loop(const Context& context, std::string_view name) {
  if (context.loop_gain) return;
  const Network& network = context.network;
  Suggestion suggestion(name);
  for (const NamedSignal& signal : network.named) suggestion.consider(signal.name);
  for (PartId part = 0; part < network.part_count(); ++part)
    suggestion.consider(network.part_names[part]);
  throw InputError({network.sources.diagnostic(
      Severity::Error, {}, "there is no signal or source " + quote(name) + " to open the loop at",
      suggestion.help("name a <signal>, or a source whose value reads signals"))});
}

}  // namespace galvo
