# shellcheck shell=bash
# Makes and enters the conda-forge environments of ./run, which sets $root and $cache.
: "${root:?}" "${cache:?}"

# Prints the path of a conda-compatible installer, fetching micromamba if there is none.
installer() {
  local name platform own=$cache/bin/micromamba
  for name in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}" "$own"; do
    if [[ -n $name ]] && type -P "$name"; then return; fi
  done

  platform=linux-$(uname -m | sed 's/x86_64/64/')
  local url=https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform
  echo "Found no micromamba, mamba or conda. Fetching micromamba into $cache/bin." >&2
  mkdir -p "$cache/bin"
  if { curl -fsSL --connect-timeout 20 -o "$own.part" "$url" || wget -q -T 20 -t 1 -O "$own.part" "$url"; } 2>/dev/null; then
    chmod +x "$own.part"
    mv "$own.part" "$own"
    echo "$own"
    return
  fi
  rm -f "$own.part"
  cat >&2 <<TEXT
error: could not download micromamba (that needs curl or wget, and a way to github.com).
Put micromamba, mamba or conda on your PATH, or save
  $url
as the executable file $own. Then run this command again.
TEXT
  return 1
}

# environment NAME FILE: prints the prefix of the environment that FILE describes, making it if needed.
# The prefix is named after FILE's packages, so an edit makes a new one, and checkouts that agree share one.
environment() {
  local digest prefix tool
  digest=$(sed -e 's/ *#.*//' -e '/^$/d' "$2" | sha256sum | cut -c1-10)
  prefix=$cache/envs/$1-$digest
  if [[ ! -f $prefix/.complete ]]; then
    if [[ $(uname -s) != Linux ]]; then
      echo "error: Reckon builds on Linux only." >&2
      return 1
    fi
    tool=$(installer) || return
    mkdir -p "$cache/envs"
    (
      flock 9
      [[ -f $prefix/.complete ]] && exit
      echo "Making the $1 environment in $prefix. This happens once." >&2
      rm -rf "$prefix"
      export MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$cache/mamba} CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true
      "$tool" env create --quiet --prefix "$prefix" --file "$2" >&2 && touch "$prefix/.complete"
    ) 9>"$prefix.lock" || return
  fi
  echo "$prefix"
}

activate() {
  [[ -n $1 ]] || exit 1
  export CONDA_PREFIX=$1 PATH=$1/bin:$PATH
  export CCACHE_DIR=$cache/ccache CCACHE_BASEDIR=$root RECKON_CACHE=$cache
  export CCACHE_SLOPPINESS=pch_defines,time_macros # or it would not cache what uses a precompiled header
  # Flags meant for another environment's compiler would mix two sets of libraries.
  unset CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CMAKE_ARGS CMAKE_PREFIX_PATH PYTHONHOME
}
