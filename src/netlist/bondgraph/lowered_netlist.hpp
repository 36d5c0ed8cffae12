#pragma once

#include <string>

#include "netlist/netlist.hpp"
#include "physics/port_domains.hpp"

namespace galvo::bonds {

/// The netlist of a bond graph, while it is written. What has no place of its own in the file has
/// that of its element.
class LoweredNetlist {
 public:
  void open(std::string_view tag, Location where) { netlist.open(tag, where_ = where); }

  /// Opens a part.
  void begin(std::string_view tag, Location where, const std::string& name,
             const std::string& nodes) {
    open(tag, where);
    put("name", name);
    put("nodes", nodes);
  }

  void put(std::string_view key, const std::string& value, Location where = 0) {
    netlist.add_attribute({key, where_}, {value, where != 0 ? where : where_});
  }
  /// Every mistake in `value` is reported as one in all of `written`.
  void put_translated(std::string_view key, const std::string& value, Excerpt written) {
    netlist.add_attribute({key, where_}, {value, written.start, written.span().length});
  }

  void put_domains(std::string_view tag, Domain first, Domain second) {
    const std::string domains = domains_attribute(*find_component(tag), first, second);
    if (!domains.empty()) put("domains", domains);
  }

  Netlist netlist;

 private:
  Location where_ = 0;
};

}  // namespace galvo::bonds
