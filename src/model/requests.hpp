#pragma once

// What a netlist asks of `galvo run`, beside the settings of its runs.

#include <functional>

#include "model/scope.hpp"

namespace galvo {

/// In the order of `request_names`, which are SPICE's.
enum class RequestKind : std::uint8_t {
  Steady,
  Sweep,
  Transient,
  Ac,
  Noise,
  Spectrum,
  Gain,
  Poles,
  Sensitivity,
  Fourier,
  Balance,
  Scattering,
  Other
};
inline constexpr std::array<std::string_view, 13> request_names = {
    "op", "dc", "tran", "ac", "noise", "fft", "tf", "pz", "sens", "four", "hb", "sp", "other"};

/// The settings of a discrete Fourier transform.
struct Transform {
  double start = 0;  ///< s
  std::optional<double> stop;
  long long samples = 1024;
  std::string window = "rect";
  bool relative = false;  ///< Whether the largest line is scaled to 1.
  /// Hz: the signal's frequency, and the band in which its harmonics and spurs count.
  std::optional<double> fundamental;
  std::optional<double> lowest;
  std::optional<double> highest;
};

/// An `<analysis>`.
struct Request {
  RequestKind kind = RequestKind::Other;
  std::vector<Assignment> outputs;  ///< If there are none, the netlist's probes.
  std::string input;
  std::string load;             ///< The source at which the resistance of the output is found.
  Assignment setting;           ///< Of a parameter, for this analysis alone. It may have no name.
  std::vector<std::string> of;  ///< What a sensitivity is to, or the sources of the ports.
  std::vector<double> impedances;           ///< Of those ports.
  RequestKind along = RequestKind::Steady;  ///< Where a sensitivity is taken.
  Transform transform;
  std::vector<double> frequencies;
  bool poles = true;
  bool zeros = true;
  long long harmonics = 9;
  long long periods = 1;
  Span where;
};

/// A `<measure>`. Its parameters have been worked in, but each earlier measure is still in braces.
struct OwnMeasure {
  Assignment measure;
  RequestKind kind = RequestKind::Transient;
  bool reads_parameters = false;
  Span where;
};

struct Requests {
  std::vector<Request> analyses;
  std::vector<OwnMeasure> measures;
  std::vector<Assignment> tolerances;  ///< As `sweep` takes them.
};

/// Empty if the netlist has none.
[[nodiscard]] const Requests& requests_of(const Network& network);

/// Reads an `<analysis>`, a `<measure>` or a `<tolerance>`. @throws ParseError
void read_request(Netlist::Id element, Scope& scope);

/// `text` with what `replace` gives for the content of each pair of braces. @throws ParseError
[[nodiscard]] std::string with_braces_replaced(Excerpt text,
                                               const std::function<std::string(Excerpt)>& replace);

}  // namespace galvo
