import { userInfo } from 'node:os';
import { javaOptions, lines, xml } from '../formats.ts';
import type { Tool } from '../tool.ts';

const TRUST_STORE = { certificate: /javax\.net\.ssl\.trustStore$/, harmless: /ssl\.trustStore(Password|Type)$/ };

export const java: Tool = {
  probes: ['java --version'],
  places: [
    { roots: ['$JAVA_HOME'], shown: ['bin', 'lib', 'conf', 'include', 'jmods', 'jre', 'release'] },
    { roots: ['.jdks'], shown: ['*'] },
  ],
  prefixMarker: 'lib/jrt-fs.jar',
  versionFiles: ['.java-version'],
  settings: {
    variables: /^(JAVA_TOOL_OPTIONS|(JAVA|MAVEN|GRADLE|SBT)_OPTS)$/,
    variableFormat: javaOptions,
    hostOnly: /^(user\.home|java\.io\.tmpdir|maven\.repo\.local|gradle\.user\.home)$/,
    ...TRUST_STORE,
  },
  // Java takes its home from the account, and not from HOME.
  writes: ({ home, hasHostPrograms }) =>
    hasHostPrograms && accountHome() !== home ? { options: { JAVA_TOOL_OPTIONS: `-Duser.home="${home}"` } } : {},
  proxy: ({ host, port, direct }, env) => {
    const properties = [
      ...['http', 'https'].flatMap((scheme) => [`${scheme}.proxyHost=${host}`, `${scheme}.proxyPort=${port}`]),
      `http.nonProxyHosts=${direct.map((own) => (own.includes(':') ? `[${own}]` : own)).join('|')}`,
      // Without these, Maven 3.9 and 4 ignore the ones above.
      'aether.connector.http.useSystemProperties=true',
      'aether.transport.apache.useSystemProperties=true',
    ];
    return {
      JAVA_TOOL_OPTIONS: [env.JAVA_TOOL_OPTIONS ?? '', ...properties.map((text) => `-D${text}`)].join(' ').trim(),
    };
  },
};

export const maven: Tool = {
  probes: ['mvn --batch-mode --version'],
  prefixMarker: 'bin/m2.conf',
  settings: {
    files: ['settings', 'toolchains'].map((name) => ({ path: `.m2/${name}.xml`, format: xml })),
    registry: /\.(mirror|repository|pluginRepository)\.url$/,
    hostSet: '@maven',
    hostOnly: /^settings\.localRepository$/,
    // A profile's properties have any names, and often are passwords.
    secret: /^settings\.(servers\.server\.(?!(id|username)$)|profiles\.profile\.properties\.)/,
    inPrefix: { 'conf/settings.xml': xml },
  },
};

export const gradle: Tool = {
  probes: ['gradle --version'],
  places: [{ roots: ['$GRADLE_USER_HOME/jdks', '.gradle/jdks'], shown: ['*'] }],
  settings: {
    files: [
      {
        path: '.gradle/gradle.properties',
        from: ['$GRADLE_USER_HOME/gradle.properties', '.gradle/gradle.properties'],
        format: lines,
      },
    ],
    registry: /(repo|maven|mirror|nexus|artifactory).*url$/i,
    hostSet: '@maven',
    secret: /^(?!(org\.gradle|systemProp|kotlin|android)\.)/,
    uncarried: ['.gradle/init.gradle', '.gradle/init.gradle.kts', '.gradle/init.d'],
    ...TRUST_STORE,
  },
};

function accountHome(): string | undefined {
  try {
    return userInfo().homedir;
  } catch {
    return undefined;
  }
}
