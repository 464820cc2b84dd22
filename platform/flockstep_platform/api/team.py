from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from flockstep_platform.access import project_for
from flockstep_platform.accounts.invitations import invite, open_invitations
from flockstep_platform.api.serializers import (
    InvitationSerializer,
    LinkSerializer,
    MemberSerializer,
    NewInvitationSerializer,
    validated,
)
from flockstep_platform.models import Role
from flockstep_platform.projects.team import change_role, remove_member
from flockstep_platform.web.pages import public_url


@extend_schema(tags=["team"])
class Members(APIView):
    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The project's members."""
        members = project_for(request.user, slug).memberships.select_related("user")
        return Response(MemberSerializer(members, many=True).data)


@extend_schema(tags=["team"])
class OneMember(APIView):
    @extend_schema(request=MemberSerializer, responses=MemberSerializer)
    def put(self, request: Request, slug: str, member_id: int) -> Response:
        """Change a member's role. A demotion revokes invitations to higher roles. Owners only."""
        project = project_for(request.user, slug, Role.OWNER)
        membership = get_object_or_404(project.memberships, pk=member_id)
        change_role(membership=membership, role=Role(validated(MemberSerializer, request)["role"]))
        return Response(MemberSerializer(membership).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, member_id: int) -> Response:
        """Remove a member. Their features stay, and all invitations are revoked. Owners only."""
        project = project_for(request.user, slug, Role.OWNER)
        remove_member(membership=get_object_or_404(project.memberships, pk=member_id))
        return Response(status=204)


@extend_schema(tags=["team"])
class Invitations(APIView):
    @extend_schema(responses=InvitationSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The invitations that still work. Owners only."""
        project = project_for(request.user, slug, Role.OWNER)
        invitations = open_invitations().filter(project=project)
        return Response(InvitationSerializer(invitations, many=True).data)

    @extend_schema(request=NewInvitationSerializer, responses={201: LinkSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Make an invitation link, which is shown only here. Owners only."""
        project = project_for(request.user, slug, Role.OWNER)
        path = invite(project=project, **validated(NewInvitationSerializer, request))
        return Response({"url": public_url(request, path)}, status=201)


@extend_schema(tags=["team"])
class OneInvitation(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, invitation_id: int) -> Response:
        """Revoke an invitation. Owners only."""
        project = project_for(request.user, slug, Role.OWNER)
        get_object_or_404(project.invitations, pk=invitation_id).delete()
        return Response(status=204)
