#include "commands.hpp"
#include "json.hpp"
#include "terminal.hpp"

namespace galvo::cli {
namespace {

using Matrix = std::vector<std::vector<double>>;

std::string as_json(const StateSpace& result) {
  Json document = {{"A", result.a}, {"B", result.b}, {"C", result.c}, {"D", result.d}};
  if (result.a.empty()) document["C"] = Json::array();  // Octave takes empty rows for a column
  for (const auto& [kind, columns] : {std::pair{"states", &result.states},
                                      {"inputs", &result.inputs},
                                      {"outputs", &result.outputs}}) {
    document[kind] = document["units"][kind] = Json::array();
    for (const Column& column : *columns) {
      document[kind].push_back(column.name);
      document["units"][kind].push_back(column.unit);
    }
  }
  document["point"] = point_json(result.point);
  return dump(document);
}

/// Two matrices side by side, with the states and the inputs over their columns.
std::string block(const StateSpace& result, const char* name, const std::vector<Column>& labels,
                  const Matrix& left, const Matrix& right) {
  std::vector<std::vector<std::string>> rows = {{name}};
  for (const Column& state : result.states) rows.front().push_back(state.name);
  rows.front().emplace_back("|");
  for (const Column& input : result.inputs) rows.front().push_back(input.name);
  for (std::size_t k = 0; k < labels.size(); ++k) {
    auto& row = rows.emplace_back(
        1, labels[k].name + (labels[k].unit.empty() ? "" : " [" + labels[k].unit + "]"));
    for (const double value : left[k]) row.push_back(format_quantity(value, ""));
    row.emplace_back("|");
    for (const double value : right[k]) row.push_back(format_quantity(value, ""));
  }
  return grid(rows);
}

std::string as_text(const Model& model, const StateSpace& result) {
  return heading(model.title()) + "x' = A x + B u,  y = C x + D u,  of order " +
         std::to_string(result.states.size()) + "\n\n" +
         block(result, "A | B", result.states, result.a, result.b) + '\n' +
         block(result, "C | D", result.outputs, result.c, result.d);
}

}  // namespace

Status run_state_space(const Arguments& arguments) {
  StateSpaceOptions options{arguments.input};
  const Model model = open_model(arguments, {".json", ".txt"});
  const StateSpace result =
      with_progress(options.progress, [&] { return state_space(model, options); });
  print(result.diagnostics);
  print(result.point);
  write_report(as_text(model, result), as_json(result), arguments);
  return result.sure ? Done : NotSure;
}

}  // namespace galvo::cli
