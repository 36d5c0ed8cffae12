// What is shown of a mechanism's bodies: their motion, their balances, and a point's Jacobian.

#include <fmt/format.h>

#include "model/body_signals.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/print/matrix_pages.hpp"
#include "symbolic/print/pages.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::render {

using namespace symbolic;

void add_motions(const Derivation& found, const Network& network, Document& pages) {
  Algebra& algebra = *found.model.algebra;
  bool first = true;
  for (const Contribution& part : found.model.parts) {
    if (part.place.empty() || part.kinetic.is(0)) continue;
    Document::Lines lines;
    const auto add = [&](const char* head, std::size_t axis, Sym value) {
      const std::string name = fmt::format("{},{}", network.part_names[part.part], axes[axis]);
      if (!value.is(0)) lines.push_back({{label(algebra, head, name), neat(value)}});
    };
    for (std::size_t axis = 0; axis < 3; ++axis) add("v", axis, rate(part.place[axis]));
    for (std::size_t axis = 0; axis < 3; ++axis) add("a", axis, rate(rate(part.place[axis])));
    for (std::size_t axis = 0; axis < 3; ++axis) add("omega", axis, part.spin[axis]);
    for (std::size_t axis = 0; axis < 3; ++axis) add("alpha", axis, rate(part.spin[axis]));
    if (std::exchange(first, false)) pages.heading("Velocities and accelerations");
    const bool spatial = !part.spin[0].is(0) || !part.spin[1].is(0);
    pages.say({fmt::format("For {}{}:", network.describe(part.part),
                           spatial ? ", with its turning in its own axes" : "")});
    pages.show(lines);
  }
}

void add_newton_euler(const NewtonEuler& found, const Network& network, Document& pages) {
  pages.heading("Newton's and Euler's laws");
  std::vector<Sym> symbols;
  Document::Lines values;
  for (const auto& [symbol, value, solved] : found.reactions) {
    symbols.push_back(symbol);
    values.push_back({{symbol, value}});
    if (solved) values.back().sides.push_back(solved);
  }
  if (!symbols.empty()) {
    pages.say({"Each body is cut free, and these reactions take the place of what holds it:"});
    pages.blocks.emplace_back(Document::Legend{symbols});
  }
  for (const NewtonEuler::Body& body : found.bodies) {
    if (body.balances.empty()) continue;
    pages.say({fmt::format("For {}, the forces and the moments about its centre balance:",
                           network.describe(body.part))});
    Document::Lines lines;
    for (const auto& [axis, of_moments, left, right] : body.balances) {
      const char* const how = !of_moments ? "along" : body.own_axes ? "about its own" : "about";
      lines.push_back({{left, right}, {fmt::format("{} {}", how, axes[axis])}});
    }
    pages.show(lines);
  }
  if (!values.empty()) pages.say({"From the outermost body inwards, the reactions are:"});
  pages.show(values);
  if (found.projections.empty()) return;
  pages.say({fmt::format(
      "Multiply each balance by how far its body moves or turns with one coordinate, and add them. "
      "The reactions drop out, but for what acts on that coordinate itself. Each sum is Lagrange's "
      "equation{}:",
      found.has_euler_parameters
          ? ", but for a term in Euler parameters that their multiplier takes up"
          : "")});
  Document::Lines sums;
  for (const auto& [z, left, right] : found.projections) sums.push_back({{left, right}, {z}});
  pages.show(sums);
}

Record newton_euler_record(const NewtonEuler& found, const Network& network) {
  Record bodies;
  for (const NewtonEuler::Body& body : found.bodies) {
    Record own;
    for (const auto& [axis, of_moments, left, right] : body.balances)
      own.add(fmt::format("{}{}", of_moments ? 't' : 'f', axes[axis]), left - right);
    bodies.add(std::string(network.part_names[body.part]), own);
  }
  Record::Map reactions;
  for (const auto& [symbol, value, solved] : found.reactions)
    reactions.emplace_back(symbol, solved ? solved : value);
  Record::Map sums;
  for (const auto& [z, left, right] : found.projections) sums.emplace_back(z, left - right);
  Record record;
  record.add("balances", bodies);
  record.add("reactions", reactions);
  record.add("equations", sums);
  return record;
}

Document jacobian_pages(const PointJacobian& found, const Network& network) {
  Document pages;
  Algebra& algebra = found.place[0].algebra();
  const std::string name(network.part_names[found.body]);
  pages.heading("Place");
  Document::Lines lines;
  for (std::size_t axis = 0; axis < found.place.size(); ++axis) {
    if (axis < 2 || !found.place[axis].is(0))
      lines.push_back(
          {{label(algebra, axis < 3 ? std::string(axes[axis]) : "psi", name), found.place[axis]}});
  }
  pages.show(lines);
  lines.clear();
  for (const auto& [z, speed] : found.followers) lines.push_back({{rate(z), speed}});
  if (!lines.empty()) pages.heading("The coordinates that follow");
  pages.show(lines);
  pages.heading("Jacobian");
  if (found.coordinates.empty() || found.rows.empty()) {
    pages.say({"No coordinate moves the point."});
  } else {
    std::vector<Sym> rows;
    rows.reserve(found.rows.size());
    for (const std::string& row : found.rows)
      rows.push_back(label(algebra, row[0] == 'v' ? "v" : "omega", row.substr(1)));
    std::vector<Sym> speeds;
    speeds.reserve(found.coordinates.size());
    for (const Sym z : found.coordinates) speeds.push_back(rate(z));
    pages.say({"In the frame's axes, ", algebra.call(Function::Matrix, rows), " is ",
               label(algebra, "J"), " times ", algebra.call(Function::Matrix, speeds), ", where:"});
    if (add_matrix("J", found.matrix, pages)) pages.say({"The other entries are zero."});
  }
  pages.explain_symbols();
  return pages;
}

Record jacobian_record(const PointJacobian& found) {
  Record place;
  for (std::size_t axis = 0; axis < found.place.size(); ++axis)
    place.add(std::string(axes[axis]), found.place[axis]);
  Record rows;
  for (std::size_t row = 0; row < found.rows.size(); ++row) {
    Record::Map entries;
    for (std::size_t k = 0; k < found.coordinates.size(); ++k)
      entries.emplace_back(found.coordinates[k], found.matrix[row][k]);
    rows.add(found.rows[row], entries);
  }
  Record record;
  record.add("coordinates", found.coordinates);
  record.add("point", place);
  record.add("rates", found.followers);
  record.add("jacobian", rows);
  return record;
}

}  // namespace galvo::render
