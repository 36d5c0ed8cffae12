#include <algorithm>
#include <cmath>
#include <utility>

#include "commands.hpp"
#include "json.hpp"
#include "terminal.hpp"

namespace galvo::cli {
namespace {

const std::array<std::string, 4>& axes() {
  static const std::array<std::string, 4> names = {"x", "y", "z", "angle"};
  return names;
}

std::array<std::optional<double>, 4> read_axes(const std::vector<std::string>& items,
                                               const char* option, const char* unit,
                                               const char* angle_unit) {
  std::array<std::optional<double>, 4> values;
  for (const auto& item : items) {
    const auto equals = item.find('=');
    const auto axis = static_cast<std::size_t>(std::ranges::find(axes(), item.substr(0, equals)) -
                                               axes().begin());
    if (equals == std::string::npos || axis == values.size()) {
      throw InputError(std::string(option) + " cannot read '" + item + "'",
                       "write x=0.4,y=0.2, with any of x, y, z and angle");
    }
    values[axis] = parse_quantity(item.substr(equals + 1), axis < 3 ? unit : angle_unit, option);
  }
  return values;
}

/// A body in space has axes in place of an angle, and three rows of turning in place of one.
void add_attitude(const KinematicsResult& result, Json& document) {
  document["point"].erase("angle");
  document["jacobian"].erase("angle");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    document["axes"][axes()[axis]] = result.axes.at(axis);
    for (const Joint& joint : result.joints) {
      if (joint.independent) document["turning"][axes()[axis]][joint.name] = joint.turning.at(axis);
    }
  }
}

std::string axes_as_text(const KinematicsResult& result) {
  std::string text;
  for (std::size_t axis = 0; axis < 3 && result.spatial; ++axis) {
    text += "its " + axes()[axis] + " axis is along";
    const char* separator = " ";
    for (const double each : result.axes.at(axis))
      text +=
          std::exchange(separator, ", ") + format_quantity(std::round(1e6 * each) / 1e6 + 0.0, "");
    text += '\n';
  }
  return text;
}

std::string as_json(const KinematicsResult& result) {
  Json document;
  for (const Joint& joint : result.joints) document["coordinates"][joint.name] = joint.position;
  for (std::size_t axis = 0; axis < axes().size(); ++axis) {
    document["point"][axes()[axis]] = result.point[axis];
    document["jacobian"][axes()[axis]] = Json::object();
  }
  document["torques"] = Json::object();
  for (const Joint& joint : result.joints) {
    if (!joint.independent) continue;
    for (std::size_t axis = 0; axis < axes().size(); ++axis)
      document["jacobian"][axes()[axis]][joint.name] = joint.jacobian[axis];
    document["torques"][joint.name] = joint.torque;
  }
  if (result.spatial) add_attitude(result, document);
  return dump(document);
}

std::string as_text(const KinematicsResult& result, const Arguments& arguments) {
  std::vector<std::vector<std::string>> rows = {{"coordinate", "position"}};
  for (const Joint& joint : result.joints)
    rows.push_back({joint.name, format_quantity(joint.position, joint.unit)});
  const auto add_cell = [&](std::size_t k, double value, const char* unit) {
    rows[k + 1].push_back(result.joints[k].independent ? format_quantity(value, unit) : "-");
  };
  std::string place;
  for (std::size_t axis = 0; axis < (result.spatial ? 3 : 4); ++axis) {
    const auto moves = [&](const Joint& joint) { return joint.jacobian[axis] != 0; };
    if (axis >= 2 && result.point[axis] == 0 && std::ranges::none_of(result.joints, moves))
      continue;
    place += (place.empty() ? "" : ", ") + axes()[axis] + " = " +
             format_quantity(result.point[axis], axis < 3 ? "m" : "rad");
    rows.front().push_back("d(" + axes()[axis] + ")/dq");
    for (std::size_t k = 0; k < result.joints.size(); ++k)
      add_cell(k, result.joints[k].jacobian[axis], "");
  }
  for (std::size_t axis = 0; axis < 3 && result.spatial; ++axis) {
    rows.front().push_back("turn about " + axes()[axis]);
    for (std::size_t k = 0; k < result.joints.size(); ++k)
      add_cell(k, result.joints[k].turning.at(axis), "");
  }
  if (!arguments.force.empty() || !arguments.torque.empty()) {
    rows.front().emplace_back("to hold the force");
    for (std::size_t k = 0; k < result.joints.size(); ++k)
      add_cell(k, result.joints[k].torque, result.joints[k].unit == "m" ? "N" : "N*m");
  }
  return printable(arguments.point) + " is at " + place + "\n" + axes_as_text(result) + "\n" +
         grid(rows);
}

}  // namespace

Status run_kinematics(const Arguments& arguments) {
  if (arguments.symbolic) return run_jacobian(arguments);
  KinematicsOptions options{arguments.point, read_axes(arguments.target, "--target", "m", "")};
  std::ranges::transform(read_axes(arguments.force, "--force", "N", "N*m"), options.force.begin(),
                         [](auto value) { return value.value_or(0); });
  options.independent = arguments.independent;
  options.rotation = arguments.rotation.value_or("");
  const auto torque = read_axes(arguments.torque, "--torque", "N*m", "N*m");
  options.torque = {torque[0].value_or(0), torque[1].value_or(0),
                    torque[2].value_or(0) + torque[3].value_or(0)};
  const KinematicsResult result = kinematics(open_model(arguments, {".txt", ".json"}), options);
  print(result.diagnostics);
  write_text(extension(arguments) == ".json" ? as_json(result) : as_text(result, arguments),
             arguments);
  return Done;
}

}  // namespace galvo::cli
