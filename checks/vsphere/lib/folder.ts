import type { Context, InventoryObject, DomainTopology, VCenterSurvey } from '../../../src/built-in.js';
import { LEGACY_DOMAIN } from '../../../src/cluster/vsphere.js';
import { holdsFor } from '../../../src/config/releases.js';

/** Where the installer will, or with the release unknown may, make a folder that does not exist yet. */
export function parentOfNewFolder(
  { cluster, install }: Context,
  { objects }: VCenterSurvey,
  { domain, found }: DomainTopology,
): InventoryObject | undefined {
  // It only searches for a short name.
  const path = domain.name === LEGACY_DOMAIN ? install.value.platform?.vsphere?.folder : domain.folder?.name;
  const makesFolders =
    cluster.method === 'ipi' && holdsFor({ from: '4.16' }, cluster.openshiftVersion) !== 'no';
  if (!makesFolders || found.folder || !path?.startsWith(`${found.datacenter?.object.path}/vm/`))
    return undefined;
  return objects.findLast((each) => each.type === 'Folder' && path.startsWith(`${each.path}/`));
}
