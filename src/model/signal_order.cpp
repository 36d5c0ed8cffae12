#include "model/signal_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
// Boost.Graph hides a function that those sets need, so they come first for the files after this.
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>
#include <numeric>
#include <unordered_map>

#include "base/report.hpp"
#include "base/text.hpp"
#include "expr/rewrite.hpp"

namespace galvo {
namespace {

/// For each signal, those that it reads.
using Reads = std::vector<std::vector<std::uint32_t>>;

/// With `at_once`, only what it reads of the same instant.
Reads find_reads(const Network& network, std::span<const Expr> values, bool at_once) {
  const auto enters = [&](Expr node) {
    return !at_once || !is_calculus(node.op()) || node.op() == Op::Der;
  };
  Reads reads(values.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    for (const Expr node : nodes_of({values[k]}, enters)) {
      if (node.is(Kind::Input) && network.signals[node.index()].type == Signal::Type::Named)
        reads[k].push_back(network.signals[node.index()].a);
    }
  }
  return reads;
}

/// The strongly connected components of what the signals read.
struct Circles {
  explicit Circles(const Reads& reads)
      : component(reads.size()), closed(reads.size()), order(reads.size()) {
    boost::adjacency_list<> graph(reads.size());
    for (std::size_t k = 0; k < reads.size(); ++k) {
      for (const std::uint32_t read : reads[k]) boost::add_edge(k, read, graph);
    }
    boost::strong_components(graph, component.data());
    for (std::size_t k = 0; k < reads.size(); ++k) {
      closed[k] = std::ranges::any_of(
          reads[k], [&](std::uint32_t read) { return component[read] == component[k]; });
    }
    // Tarjan's method numbers a component after all those that it leads to.
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t k) { return component[k]; });
  }

  std::vector<std::size_t> component;
  std::vector<bool> closed;          ///< Whether a signal leads back to itself.
  std::vector<std::uint32_t> order;  ///< Each after what it reads, but for circles.
};

void refuse_circles(const Network& network, const Circles& circles) {
  const auto first = static_cast<std::size_t>(
      std::find(circles.closed.begin(), circles.closed.end(), true) - circles.closed.begin());
  if (first == circles.closed.size()) return;
  std::vector<std::string> others;
  bool sampled = false;
  for (std::size_t k = first; k < circles.closed.size(); ++k) {
    if (circles.component[k] != circles.component[first]) continue;
    if (k != first) others.push_back(quote(network.named[k].name));
    sampled = sampled || network.named[k].is_sampled();
  }
  throw ParseError{network.named[first].where,
                   fmt::format("signal {} depends on itself at the same instant{}",
                               quote(network.named[first].name),
                               others.empty() ? "" : ", through " + join_words(others)),
                   sampled ? "for a value from before the tick, write previous(NAME)"
                           : "put an integral(), a laplace() or a delayed() in the circle"};
}

std::size_t height_of(Expr e) {
  std::unordered_map<std::uint32_t, std::size_t> heights;
  for (const Expr node : nodes_of({e})) {
    std::size_t below = 0;
    for (int k = 0; k < arity(node.op()); ++k) below = std::max(below, heights[node[k].id()]);
    heights[node.id()] = below + 1;
  }
  return heights[e.id()];
}

}  // namespace

std::vector<std::uint32_t> order_signals(Network& network, std::span<const Expr> values) {
  auto& named = network.named;
  const Reads at_once = find_reads(network, values, true);
  const Circles instant(at_once);
  refuse_circles(network, instant);
  for (const std::uint32_t k : instant.order) {
    for (const std::uint32_t read : at_once[k])
      named[k].depth =
          std::max(named[k].depth, named[read].depth + (named[read].is_sampled() ? 1 : 0));
  }

  Reads reads = find_reads(network, values, false);
  for (auto& some : reads)
    std::erase_if(some, [&](std::uint32_t read) { return !named[read].written_out; });
  const Circles circles(reads);
  std::vector<std::size_t> heights(values.size());
  for (const std::uint32_t k : circles.order) {
    if (circles.closed[k]) named[k].written_out = false;
    for (const std::uint32_t read : reads[k]) {
      if (!circles.closed[read]) heights[k] = std::max(heights[k], heights[read]);
    }
    heights[k] += height_of(values[k]);
    if (heights[k] <= limits::chained_depth) continue;
    throw ParseError{
        named[k].where,
        fmt::format("with the signals that it reads, {} is past the limit of {} operations deep",
                    quote(named[k].name), limits::chained_depth),
        "make one of them the value of a source, and read that source's node"};
  }
  return circles.order;
}

}  // namespace galvo
