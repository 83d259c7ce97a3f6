import * as assert from 'uvu/assert';
import { tests } from '../../fixtures/harness/index.ts';
import { hasToolchains, livedInWorld, SECRET } from '../../fixtures/lived-in/home.ts';

const test = tests('a lived-in home');

const file = (path, text) => `mkdir -p $(dirname ${path}) && cat >${path} <<'END'\n${text}\nEND\n`;
const manifest = file('package.json', '{"dependencies": {"greet": "1.0.0"}}');

/** Each fetches the company's package and uses it, and says which installation did that. */
const WORK = {
  npm: [`${manifest} npm install --silent && node -r greet -p process.execPath`, 'hello from npm\n~/.nvm/'],
  pnpm: [`${manifest} pnpm install --silent && pnpm exec greet-node`, 'hello from npm'],
  yarn: [`${manifest} touch yarn.lock && yarn install >&2 && yarn greet-node`, 'hello from npm'],
  uv: [
    `${file('pyproject.toml', '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.8"\ndependencies = ["greet"]')}
    uv run -q greet-python && readlink .venv/bin/python`,
    'hello from PyPI\n~/.local/share/uv/python/',
  ],
  pip: [
    `/usr/bin/python3 -m pip install -q --target lib greet && PYTHONPATH=lib lib/bin/greet-python`,
    'hello from PyPI',
  ],
  maven: [
    `${file(
      'pom.xml',
      `<project><modelVersion>4.0.0</modelVersion><artifactId>shop</artifactId>
      <parent><groupId>corp</groupId><artifactId>greet</artifactId><version>1</version></parent></project>`,
    )} mvn -B -q validate && ls ~/.m2/repository/corp && mvn -B -v | grep -o 'runtime: .*'`,
    'greet\nruntime: ~/.sdkman/',
  ],
  gradle: [
    `${file(
      'build.gradle',
      `repositories { maven { url = repoUrl } }
      configurations { text }
      dependencies { text 'corp:greet:1@txt' }
      print configurations.text.singleFile.text`,
    )} touch settings.gradle && gradle -q projects | grep hello`,
    'hello from Maven',
  ],
  rust: [
    `${file('Cargo.toml', '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\ngreet = "1"')}
    ${file('src/main.rs', 'fn main() { println!("{}", greet::TEXT); }')} cargo run -q && rustc --print sysroot`,
    'hello from crates\n~/miniforge3/envs/dev',
  ],
  go: [
    `${file('go.mod', 'module shop\ngo 1.20\nrequire corp.test/greet v1.0.0')}
    ${file('main.go', 'package main\nimport "corp.test/greet"\nfunc main() { println(greet.Text) }')}
    go mod tidy && go run . 2>&1 && go env GOROOT`,
    'hello from Go\n~/.local/share/mise/',
  ],
  ruby: [`ruby -e 'puts File.readlink("/proc/self/exe")'`, '~/.rbenv/versions/3'],
};

const HOME_FILES =
  'cd && find . -xdev -name sandmux -prune -o -name project -prune -o ! -type d -print | grep -v "/dev/" | sort';

test.where(hasToolchains && process.getuid() === 0)(
  'the same commands give the same results inside and outside',
  async () => {
    const world = await livedInWorld();
    const outside = (script) => world.exec(['sh', '-ec', script]);
    const inside = (script) => world.sandmux(['run', 'sh', '-ec', script]);
    const runAll = async (run, folder) => {
      const results = {};
      for (const [name, [script, expected]] of Object.entries(WORK)) {
        const { code, stdout, stderr } = await run(`mkdir -p ${folder}/${name} && cd ${folder}/${name}\n${script}`);
        results[name] = stdout.replaceAll(world.home, '~');
        assert.ok(code === 0 && results[name].startsWith(expected), `${name}, ${folder}: ${code}\n${stdout}${stderr}`);
      }
      return results;
    };
    const expected = await runAll(outside, 'outside');
    const before = await world.sh(HOME_FILES);
    assert.equal(await runAll(inside, 'inside'), expected);

    // What was installed outside goes on working, and can be added to.
    const added = await inside(`cd outside/pnpm && pnpm add --silent again@npm:greet && node -r again -e 0
    cd ../uv && uv run -q greet-python`);
    assert.is(added.stdout, 'hello from npm\nhello from PyPI\n', added.stderr);

    const installs = await inside(`exec 3>&1 >&2
    npm install -g greet && greet-node >&3 && npm uninstall -g greet
    pnpm add -g greet && hash -r && greet-node >&3
    uv tool install greet && greet-python >&3 && uv tool uninstall greet
    /usr/bin/python3 -m pip install --user --break-system-packages greet && greet-python >&3
    cargo install --debug --path inside/rust && shop >&3 && cargo uninstall shop
    cd inside/go && go install . && shop 2>&3
    cd /tmp && mkdir bin && echo 'puts "hello from a gem"' >bin/greet-ruby
    echo 'Gem::Specification.new("g", "1") { |s| s.summary = s.author = "g"; s.executables = ["greet-ruby"] }' >g.gemspec
    gem build -q g.gemspec && gem install --local g-1.gem && greet-ruby >&3`);
    const greetings = ['npm', 'npm', 'PyPI', 'PyPI', 'crates', 'Go', 'a gem'].map((from) => `hello from ${from}\n`);
    assert.is(installs.stdout, greetings.join(''), installs.stdout + installs.stderr);
    assert.is(await world.sh(HOME_FILES), before);

    const search = `env | grep ${SECRET} || true; cd; ls -d dotfiles certs || true
    find . -name project -prune -o -name miniforge3 -prune -o -type f -size -64 -print0 | xargs -0 grep -ls ${SECRET} || true`;
    assert.is((await inside(search)).stdout, '');
  },
);

test.run();
