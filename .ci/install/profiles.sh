from_conda ast-grep ast-grep=0.41.0
expose ast-grep "$QA_ORCH_TOOLS/ast-grep/bin/ast-grep"
from_conda registry-clients oras=1.2.3 cosign=3.0.4
expose oras "$QA_ORCH_TOOLS/registry-clients/bin/oras"
expose cosign "$QA_ORCH_TOOLS/registry-clients/bin/cosign"
from_debian docker-registry docker-registry
expose docker-registry "$(command -v docker-registry)"
from_conda rust rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
expose wasm-rustc "$QA_ORCH_TOOLS/rust/bin/rustc"
