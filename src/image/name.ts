/** The `localhost/` keeps both engines from ever looking for it in a registry. */
export const OFFICIAL_IMAGE = 'localhost/sandmux:latest';

/** The user of the official image. Sessions have this home in every image. */
export const IMAGE_USER = { name: 'iteron', uid: 1000, gid: 1000, home: '/home/iteron' } as const;
