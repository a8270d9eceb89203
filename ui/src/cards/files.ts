import FileImage from '@lucide/svelte/icons/file-image';
import FileMusic from '@lucide/svelte/icons/file-music';
import FileSpreadsheet from '@lucide/svelte/icons/file-spreadsheet';
import FileText from '@lucide/svelte/icons/file-text';
import Presentation from '@lucide/svelte/icons/presentation';
import type { Icon } from '../kit';

export const isPicture = (path: string) => /\.(png|jpe?g|gif|webp|svg)$/i.test(path);
export const isSound = (path: string) => /\.(wav|mp3|ogg|opus|m4a|flac|aac)$/i.test(path);

export function fileIcon(path: string): Icon {
  if (isPicture(path)) return FileImage;
  if (isSound(path)) return FileMusic;
  if (/\.(csv|tsv|xlsx?)$/i.test(path)) return FileSpreadsheet;
  return /\.pptx?$/i.test(path) ? Presentation : FileText;
}
