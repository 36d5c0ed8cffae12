#pragma once

// What is shown of each result, to a reader and to a program.

#include "symbolic/derivation.hpp"
#include "symbolic/point_jacobian.hpp"
#include "symbolic/print/document.hpp"
#include "symbolic/print/record.hpp"

namespace galvo::render {

[[nodiscard]] Document derivation_pages(const symbolic::Derivation& found, const Network& network,
                                        bool steps);
[[nodiscard]] Document response_pages(const symbolic::Responses& found, const Network& network);

[[nodiscard]] Record derivation_record(const symbolic::Derivation& found, const Network& network);
[[nodiscard]] Record response_record(const symbolic::Responses& found);

[[nodiscard]] Document jacobian_pages(const symbolic::PointJacobian& found, const Network& network);
[[nodiscard]] Record jacobian_record(const symbolic::PointJacobian& found);

// The sections of those pages that stand in files of their own.
void add_derivatives(const symbolic::Derivation& found, Document& pages);
void add_virtual_work(const symbolic::Derivation& found, const Network& network, Document& pages);
void add_motions(const symbolic::Derivation& found, const Network& network, Document& pages);
void add_newton_euler(const symbolic::NewtonEuler& found, const Network& network, Document& pages);
[[nodiscard]] Record newton_euler_record(const symbolic::NewtonEuler& found,
                                         const Network& network);
void add_matrices(const symbolic::Derivation& found, Document& pages);
/// A sentence on the point that a model was linearised about.
void add_steady_state(const symbolic::Lagrangian& model, Document& pages);
void add_remarks(const symbolic::Lagrangian& model, const Network& network, Document& pages);
/// Why there is no Hamiltonian.
[[nodiscard]] Document::Words explain(const symbolic::Hamilton& found);
/// "m goes to infinity and then k goes to zero"
[[nodiscard]] Document::Words describe(const std::vector<symbolic::Extreme>& extremes);

}  // namespace galvo::render
