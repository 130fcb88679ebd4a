package main

import (
	"context"
	"net/url"
	"strings"

	"github.com/vmware/govmomi"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vapi/rest"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// What a current vCenter's administrator has, and the simulator's lacks.
var newerPrivileges = strings.Fields(`Cns.Searchable StorageProfile.Update StorageProfile.View
	InventoryService.Tagging.AttachTag InventoryService.Tagging.CreateCategory InventoryService.Tagging.CreateTag
	InventoryService.Tagging.DeleteCategory InventoryService.Tagging.DeleteTag InventoryService.Tagging.EditCategory
	InventoryService.Tagging.EditTag InventoryService.Tagging.ObjectAttachable`)

// The simulator's own manager grants everything to everyone.
type restrictedManager struct {
	simulator.AuthorizationManager
	withheld map[string][]string
}

func (m *restrictedManager) FetchUserPrivilegeOnEntities(request *types.FetchUserPrivilegeOnEntities) soap.HasFault {
	all := append(object.AuthorizationRoleList(m.RoleList).ByName("Admin").Privilege, newerPrivileges...)
	response := &types.FetchUserPrivilegeOnEntitiesResponse{}
	for _, entity := range request.Entities {
		withheld := " " + strings.Join(m.withheld[entity.Type], " ") + " "
		result := types.UserPrivilegeResult{Entity: entity}
		for _, id := range all {
			if !strings.Contains(withheld, " "+id+" ") {
				result.Privileges = append(result.Privileges, id)
			}
		}
		response.Returnval = append(response.Returnval, result)
	}
	return &methods.FetchUserPrivilegeOnEntitiesBody{Res: response}
}

func restrict(withheld map[string][]string) {
	reference := types.ManagedObjectReference{Type: "AuthorizationManager", Value: "AuthorizationManager"}
	own := simulator.Map.Get(reference).(*simulator.AuthorizationManager)
	simulator.Map.Put(&restrictedManager{*own, withheld})
}

func attachTags(address *url.URL, categoryByType map[string]string) {
	ctx := context.Background()
	client, err := govmomi.NewClient(ctx, address, true)
	check(err)
	session := rest.NewClient(client.Client)
	check(session.Login(ctx, address.User))
	manager := tags.NewManager(session)
	for kind, name := range categoryByType {
		category, err := manager.CreateCategory(ctx, &tags.Category{Name: name, Cardinality: "SINGLE"})
		check(err)
		tag, err := manager.CreateTag(ctx, &tags.Tag{Name: "east", CategoryID: category})
		check(err)
		check(manager.AttachTag(ctx, tag, simulator.Map.Any(kind).Reference()))
	}
}
